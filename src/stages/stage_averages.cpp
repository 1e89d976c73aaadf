#include "stages/stage_averages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "observables/average.hpp"
#include "stages/drift_watch.hpp"
#include "stages/provenance.hpp"

namespace loup {
namespace {

constexpr std::string_view kResidualForce = "residual_force";

void read_minimum(const ThermoTable& table, std::size_t row, StageAverages& found) {
  const double tolerance = found.stage.tolerance();
  const auto residual = std::ranges::find(table.names, kResidualForce);
  if (table.step[row] < found.stage.last_step()) {
    found.warnings.push_back(fmt::format(
        "these values are from step {}, before the end of the minimisation", table.step[row]));
  } else if (residual == table.names.end()) {
    found.warnings.emplace_back(
        "the file is from a release that did not record whether a minimisation converged");
  } else {
    const double force = table.columns[residual - table.names.begin()][row];
    found.converged = force <= tolerance;
    if (force > tolerance) {
      found.warnings.push_back(
          fmt::format("not converged, so this is no minimum: a force of {:.3g} is left, and the "
                      "tolerance is {:g}",
                      force, tolerance));
    }
  }
  for (std::size_t k = 0; k < table.names.size(); ++k) {
    found.series.push_back({.name = table.names[k],
                            .data = {table.columns[k][row]},
                            .error = {0},
                            .settled = found.warnings.empty()});
  }
}

void average_rows(const ThermoTable& table, std::size_t first, const TrajectoryHeader& header,
                  StageAverages& found) {
  const auto rows_of = [&](std::string_view name) {
    const std::size_t k = std::ranges::find(table.names, name) - table.names.begin();
    return k < table.names.size() ? std::span(table.columns[k]).subspan(first, found.rows)
                                  : std::span<const double>();
  };
  for (const std::string& name : table.names) {
    if (name == kResidualForce) continue;  // only a minimiser measures it
    const auto [mean, error, settled] = average(rows_of(name));
    found.series.push_back({.name = name,
                            .data = {mean},
                            .error = {found.rows > 1 ? error : kUnknown},
                            .settled = settled});
    if (is_watched(name, found.stage) && drifts(rows_of(name))) {
      found.drifting.push_back(name);
      found.series.back().settled = false;
    }
  }
  found.derived = from_fluctuations(found.ensemble,
                                    {rows_of("temperature"), rows_of("kinetic_energy"),
                                     rows_of("potential_energy"), rows_of("volume")},
                                    static_cast<double>(header.system_size), units_of(header));
  for (Quantity& value : found.derived) value.settled &= found.drifting.empty();
  if (!found.drifting.empty())
    found.warnings.push_back(fmt::format("still drifting: {}", fmt::join(found.drifting, ", ")));
  if (found.stage.is_driven && found.rows > 1) {
    found.warnings.emplace_back(
        "potential_energy and total_energy include the energy of a driving field, which has no "
        "steady value; pair_energy is without it");
  }
}

void summarise_stage(const ThermoTable& table, const TrajectoryHeader& header,
                     StageAverages& found) {
  const auto after = [&](std::int64_t step) -> std::size_t {
    return std::upper_bound(table.step.begin(), table.step.end(), step) - table.step.begin();
  };
  const Stage& stage = found.stage;
  const std::size_t first = after(stage.steps > 0 ? stage.first_step : stage.first_step - 1);
  found.rows = after(stage.last_step()) - first;
  if (found.rows == 0) return;
  if (found.minimizes()) {
    read_minimum(table, first + found.rows - 1, found);
  } else {
    average_rows(table, first, header, found);
  }
}

}  // namespace

std::vector<StageAverages> average_stages(const H5mdReader& file, const ThermoTable& table) {
  const std::vector<Stage> stages = stages_in(file.parameters());
  const std::vector<Ensemble> ensembles = ensembles_in(file.parameters());
  std::vector<StageAverages> all;
  for (std::size_t k = 0; k < stages.size(); ++k)
    summarise_stage(table, file.header(), all.emplace_back(StageAverages{stages[k], ensembles[k]}));
  return all;
}

bool is_finished(const std::vector<StageAverages>& stages, const ThermoTable& table) {
  return !stages.empty() && !table.step.empty() &&
         table.step.back() == stages.back().stage.last_step();
}

}  // namespace loup
