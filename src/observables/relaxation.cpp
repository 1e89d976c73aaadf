#include "observables/relaxation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace loup {

Quantity relaxation_time(const Quantity& lags, const Quantity& curve) {
  const double level = 1 / std::numbers::e;
  const std::vector<double>&times = lags.data, &f = curve.data;
  Quantity value{"relaxation_time", "relaxation time", lags.units, {kUnknown}, "", "log", {0}};
  for (std::size_t row = 1; row < f.size(); ++row) {
    if (!(f[row] <= level)) continue;
    const double part = (f[row - 1] - level) / (f[row - 1] - f[row]);
    value.data = {std::lerp(times[row - 1], times[row], part)};
    value.reach = {curve.reach[part > 0.5 ? row : row - 1]};
    break;
  }
  return value;
}

std::string note_on_relaxation(const AnalysisResult& result) {
  const bool lacks_one = std::ranges::any_of(result.values, [](const Quantity& value) {
    return value.name.starts_with("relaxation_time") && std::isnan(value.data[0]);
  });
  return lacks_one ? "the function has not fallen to 1/e, so there is no relaxation time" : "";
}

void add_peak(AnalysisResult& result, const std::string& name, const Quantity& curve) {
  const auto assured = [&](std::size_t k) { return curve.data[k] - 2 * curve.error[k]; };
  const Quantity& lags = result.columns[0];
  const std::size_t last = lags.data.size() - 1;
  std::size_t row = 0;
  for (std::size_t k = 1; k <= last; ++k) row = assured(k) > assured(row) ? k : row;
  bool is_passed = false;  // whether the curve has clearly fallen again
  for (std::size_t k = row + 1; k <= last; ++k)
    is_passed = is_passed || curve.data[k] + 2 * curve.error[k] < assured(row);
  const double gap = lags.data[std::min(row + 1, last)] - lags.data[row > 0 ? row - 1 : 0];
  result.values.push_back({.name = name,
                           .label = "peak of " + curve.label,
                           .units = curve.units,
                           .data = {curve.data[row]},
                           .error = {curve.error[row]},
                           .settled = is_passed});
  result.values.push_back({.name = "peak_time",
                           .label = "time of the peak",
                           .units = lags.units,
                           .data = {lags.data[row]},
                           .scale = "log",
                           .error = {gap / 2}});
  if (!is_passed && result.note.empty())
    result.note = "the curve has not clearly fallen again, so its peak may lie later";
}

}  // namespace loup
