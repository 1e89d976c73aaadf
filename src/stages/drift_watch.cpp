#include "stages/drift_watch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "observables/average.hpp"
#include "stages/plan.hpp"

namespace loup {

namespace {

/// A checkpoint holds their sums in this order.
constexpr std::array<std::string_view, 6> kFollowedSeries{
    "temperature", "potential_energy", "pressure", "volume", "pair_energy", "bond_energy"};

/// Whether a stage is meant to change the system.
bool is_ramp(const Stage& stage) { return !stage.moves_in_time() || stage.method.varies_in_time(); }

/// Most thermostats take heat only while the system is hotter than their target, so under a flow it
/// stays hotter. The text is empty unless that clearly matters.
std::string describe_heating(const Method& method, std::span<const double> temperatures) {
  constexpr double kMostExcess = 0.02;
  if (!method.deformation || method.thermostats.size() != 1 || temperatures.size() < 16) return {};
  const Thermostat::Coupling& coupling = method.thermostats[0]->coupling;
  if (coupling.temperature.varies() || !coupling.group.is_all()) return {};
  const double target = coupling.temperature.from;
  const Average late = average(temperatures.subspan(temperatures.size() / 2));
  if (target == 0 || late.mean - 3 * late.error <= (1 + kMostExcess) * target) return {};
  return fmt::format(
      "the flow has held the temperature at {:.4g}, and not at {:g}; shorten the thermostat's tau, "
      "or use nose-hoover with chain = 1",
      late.mean, target);
}

}  // namespace

bool is_watched(std::string_view series, const Stage& stage) {
  // The energy of a driving field falls for ever, also in a steady flow, so the energies of the
  // pairs and bonds take the place of the whole.
  if (series == "potential_energy") return !stage.is_driven;
  if (series == "pair_energy" || series == "bond_energy") return stage.is_driven;
  return std::ranges::count(kFollowedSeries, series) > 0;
}

void DriftWatch::add_row(std::int64_t step, const Thermo& thermo) {
  if (step == schedule_.first_step() || step == std::exchange(last_row_, step)) return;
  const std::int64_t start = schedule_.stage_before(step).first_step;
  if (start != std::exchange(stage_start_, start)) rows_ = BlockSums(kBlocks);
  const std::array row{thermo.temperature, thermo.potential_energy, thermo.pressure,
                       thermo.volume,      thermo.pair_energy,      thermo.bond_energy};
  const std::span<double> sums = rows_.next(row.size());
  for (std::size_t k = 0; k < row.size(); ++k) sums[k] += row[k];
}

std::string DriftWatch::verdict(std::int64_t step) const {
  const Stage& stage = schedule_.stage_before(step);
  if (step != stage.last_step() || stage.first_step != stage_start_) return {};
  const std::string title = stage_title(stage, &stage - schedule_.stages().data());
  if (const std::string heating = describe_heating(stage.method, rows_.block_means(0));
      !heating.empty())
    return fmt::format("{}: {}", title, heating);
  if (is_ramp(stage)) return {};
  std::vector<std::string_view> names;
  for (std::size_t k = 0; k < kFollowedSeries.size(); ++k) {
    if (is_watched(kFollowedSeries[k], stage) && drifts(rows_.block_means(k)))
      names.push_back(kFollowedSeries[k]);
  }
  if (names.empty()) return {};
  return fmt::format("{}: {} drifted, so its averages are not those of a steady state", title,
                     fmt::join(names, ", "));
}

void DriftWatch::state(Archive& archive) {
  archive.value("stage start", stage_start_);
  archive.value("last row", last_row_);
  rows_.state(archive);
  // An earlier release followed fewer series, and zeros in their place would look like a drift.
  if (rows_.samples() > 0 && rows_.current(0).size() < kFollowedSeries.size())
    rows_ = BlockSums(kBlocks);
}

}  // namespace loup
