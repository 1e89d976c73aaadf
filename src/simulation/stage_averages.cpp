#include "simulation/stage_averages.hpp"

#include <algorithm>
#include <span>

namespace loup {

StageAverages average_stage(const ThermoTable& table, const Stage& stage) {
  const auto after = [&](std::int64_t step) -> std::size_t {
    return std::upper_bound(table.step.begin(), table.step.end(), step) - table.step.begin();
  };
  const std::size_t first = after(stage.steps > 0 ? stage.first_step : stage.first_step - 1);
  StageAverages averages{after(stage.last_step()) - first};
  for (const std::vector<double>& column : table.columns) {
    averages.series.push_back(average(std::span(column).subspan(first, averages.rows)));
  }
  return averages;
}

}  // namespace loup
