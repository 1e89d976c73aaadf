#include "simulation/drift_watch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "observables/average.hpp"

namespace loup {

namespace {

/// Whether a stage is meant to change the system.
bool is_ramp(const Stage& stage) {
  const auto changes = [](const Ramp& ramp) { return ramp.from != ramp.to; };
  const Method& method = stage.method;
  return !stage.moves_in_time() ||
         std::ranges::any_of(method.thermostats, changes, &Thermostat::temperature) ||
         (method.barostat && std::ranges::any_of(method.barostat->pressure, changes));
}

}  // namespace

void DriftWatch::add_row(std::int64_t step, const Thermo& thermo) {
  if (step == schedule_.first_step() || step == std::exchange(last_row_, step)) return;
  const std::int64_t start = schedule_.stage_before(step).first_step;
  if (start != std::exchange(stage_start_, start)) rows_ = BlockSums(kBlocks);
  const std::array row{thermo.temperature, thermo.potential_energy, thermo.pressure, thermo.volume};
  const std::span<double> sums = rows_.next(row.size());
  for (std::size_t k = 0; k < row.size(); ++k) sums[k] += row[k];
}

std::string DriftWatch::verdict(std::int64_t step) const {
  const Stage& stage = schedule_.stage_before(step);
  if (step != stage.last_step() || stage.first_step != stage_start_ || is_ramp(stage)) return {};
  std::vector<std::string_view> names;
  for (std::size_t k = 0; k < kWatchedSeries.size(); ++k) {
    if (drifts(rows_.block_means(k))) names.push_back(kWatchedSeries[k]);
  }
  if (names.empty()) return {};
  return fmt::format("stage {}{}: {} drifted, so its averages are not those of a steady state",
                     &stage - schedule_.stages().data() + 1,
                     stage.name.empty() ? "" : " (" + stage.name + ")", fmt::join(names, ", "));
}

void DriftWatch::state(Archive& archive) {
  archive.value("stage start", stage_start_);
  archive.value("last row", last_row_);
  rows_.state(archive);
}

}  // namespace loup
