// system.diameters: a list, a file or a distribution.

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

#include "deck/tables.hpp"
#include "io/readers/line_reader.hpp"
#include "system/diameters.hpp"
#include "system/slicing.hpp"

namespace loup::deck {
namespace {

std::array<double, 2> read_bounds(Section& table) {
  const auto low = table.require<double>("low", "0.8", kLength);
  return {low, table.require<double>("high", "1.2", {low, kLength.high})};
}

Quantile read_uniform(Section& table) {
  const auto [low, high] = read_bounds(table);
  return uniform_diameters(low, high);
}

Quantile read_normal(Section& table) {
  const double mean = table.get("mean", 1.0, kLength);
  const auto deviation = table.require<double>("deviation", "0.1", kLength);
  if (!table.has("low") && mean <= 3 * deviation)
    table.fail("low", "is missing; three deviations below the mean is no diameter");
  const double low = table.get("low", mean - 3 * deviation, {kLength.low, mean});
  return normal_diameters(mean, deviation, low,
                          table.get("high", mean + 3 * deviation, {mean, kLength.high}));
}

Quantile read_power_law(Section& table) {
  const auto exponent = table.require<double>("exponent", "-3", {-20, 20});
  const auto [low, high] = read_bounds(table);
  return power_law_diameters(exponent, low, high);
}

/// Each line has a diameter, in order of id, or an id and its diameter.
std::vector<double> read_diameter_file(const std::filesystem::path& path,
                                       const Topology& topology) {
  readers::LineReader lines(path);
  std::vector<double> diameters(topology.size());
  std::size_t count = 0, columns = 0;
  for (; lines.next_words(); ++count) {
    if (columns == 0) columns = std::min<std::size_t>(lines.words().size(), 2);
    lines.expect_words(columns, columns == 1 ? "a diameter" : "id diameter");
    std::size_t place = count;
    if (columns == 2) {
      const std::int64_t id = lines.integer(0, "the id");
      place = topology.find(id).value_or(topology.size());
      if (place == topology.size() || diameters[place] > 0)
        lines.fail("id {} is repeated, or is not that of a particle", id);
    }
    if (place == diameters.size()) lines.fail("there are only {} particles", diameters.size());
    diameters[place] = lines.real(columns - 1, "the diameter");
    if (diameters[place] < kLength.low || diameters[place] > kLength.high)
      lines.fail("the diameter must be from {:g} to {:g}", kLength.low, kLength.high);
  }
  if (count < diameters.size())
    lines.fail_at(0, fmt::format("it has {} diameters for {} particles", count, diameters.size()));
  return diameters;
}

/// The same on any number of ranks.
std::string checksum_of_diameters(const Topology& topology) {
  std::int64_t sum = 0;
  const ranks::Slice own = ranks::slice_of(topology.size());
  for (std::size_t p = own.begin; p < own.end; ++p) {
    const double diameter = topology.diameter_at(p);
    sum += static_cast<std::int64_t>(
        crc32_z(p & 0xFFFFFFFF, reinterpret_cast<const Bytef*>(&diameter), sizeof diameter) >> 8);
  }
  ranks::sum({&sum, 1});
  return fmt::format("diameters with checksum {:x}", sum);
}

}  // namespace

void read_diameters(Section& system, StartFile& start, std::uint64_t seed) {
  if (!system.has("diameters")) return;
  start.has_own_diameters = true;
  Topology& topology = start.system.topology;
  if (system.has_table("diameters")) {
    using Distribution = Style<Quantile(Section&)>;
    const std::array distributions{
        Distribution{"uniform", {"low", "high"}, read_uniform},
        Distribution{"normal", {"mean", "deviation", "low", "high"}, read_normal},
        Distribution{"power-law", {"exponent", "low", "high"}, read_power_law}};
    Section table = system.table("diameters");
    return draw_diameters(topology, table.choose_style("distribution", distributions).read(table),
                          seed);
  }
  const bool is_file = system.node("diameters")->is_string();
  const std::filesystem::path path = is_file ? system.path_of("diameters") : "";
  const std::vector<double> all =
      is_file ? read_diameter_file(path, topology)
              : system.require<std::vector<double>>("diameters", "[1, 1.2]", kLength);
  if (all.size() != topology.size()) {
    system.fail("diameters", fmt::format("has {} entries, but there are {} particles", all.size(),
                                         topology.size()));
  }
  topology.diameter.assign(all.data() + topology.held().begin, all.data() + topology.held().end);
  note_other_slices(topology);
  if (is_file) system.record_file("diameters", path, checksum_of_diameters(topology));
}

void settle_file_diameters(const Section& system, StartFile& start, const Physics& physics,
                           const Schedule& schedule) {
  Topology& topology = start.system.topology;
  topology.own_mass = {};
  if (start.has_own_diameters || !topology.has_diameters()) return;
  const auto uses_them = [](const std::optional<PairModel>& pair) {
    return pair && pair->diameters;
  };
  if (uses_them(physics.pair) || std::ranges::any_of(schedule.stages(), [&](const Stage& stage) {
        return uses_them(stage.method.pair);
      })) {
    system.document().settings.emplace_back("system.diameters", checksum_of_diameters(topology));
    return;
  }
  std::vector<double> of_type(topology.types.size());
  bool differs = false;
  for (std::size_t k = 0; k < topology.diameter.size(); ++k) {
    const double before = std::exchange(of_type[topology.type[k]], topology.diameter[k]);
    differs = differs || (before > 0 && before != topology.diameter[k]);
  }
  if (ranks::any(differs)) {
    system.warn("file",
                "particles of one type differ in diameter, which is left out; to use the "
                "diameters, add diameters = \"additive\" to [pair]");
  }
  topology.diameter = {};
  note_other_slices(topology);
}

}  // namespace loup::deck
