#include "simulation/stage_averages.hpp"

#include <algorithm>
#include <span>

#include "observables/average.hpp"
#include "simulation/drift_watch.hpp"
#include "simulation/provenance.hpp"

namespace loup {
namespace {

void average_stage(const ThermoTable& table, const TrajectoryHeader& header, StageAverages& found) {
  const auto after = [&](std::int64_t step) -> std::size_t {
    return std::upper_bound(table.step.begin(), table.step.end(), step) - table.step.begin();
  };
  const Stage& stage = found.stage;
  const std::size_t first = after(stage.steps > 0 ? stage.first_step : stage.first_step - 1);
  found.rows = after(stage.last_step()) - first;
  if (found.rows == 0) return;
  const auto rows_of = [&](std::string_view name) {
    const std::size_t k = std::ranges::find(table.names, name) - table.names.begin();
    return k < table.names.size() ? std::span(table.columns[k]).subspan(first, found.rows)
                                  : std::span<const double>();
  };
  for (const std::string& name : table.names) {
    const auto [mean, error, settled] = average(rows_of(name));
    found.series.push_back({.name = name,
                            .data = {mean},
                            .error = {found.rows > 1 ? error : kUnknown},
                            .settled = settled});
    if (found.ensemble.name != "minimum" && std::ranges::count(kWatchedSeries, name) > 0 &&
        drifts(rows_of(name))) {
      found.drifting.push_back(name);
      found.series.back().settled = false;
    }
  }
  found.derived = from_fluctuations(found.ensemble,
                                    {rows_of("temperature"), rows_of("kinetic_energy"),
                                     rows_of("potential_energy"), rows_of("volume")},
                                    static_cast<double>(header.system_size), units_of(header));
  for (Quantity& value : found.derived) value.settled &= found.drifting.empty();
}

}  // namespace

std::vector<StageAverages> average_stages(const H5mdReader& file, const ThermoTable& table) {
  const std::vector<Stage> stages = stages_in(file.parameters());
  const std::vector<Ensemble> ensembles = ensembles_in(file.parameters());
  std::vector<StageAverages> all;
  for (std::size_t k = 0; k < stages.size(); ++k)
    average_stage(table, file.header(), all.emplace_back(StageAverages{stages[k], ensembles[k]}));
  return all;
}

bool is_finished(const std::vector<StageAverages>& stages, const ThermoTable& table) {
  return !stages.empty() && !table.step.empty() &&
         table.step.back() == stages.back().stage.last_step();
}

}  // namespace loup
