#include "observables/diffusion.hpp"

#include <algorithm>
#include <cmath>

namespace loup {
namespace {

/// Whether the curve grows in proportion to time, in both halves of a window.
bool is_diffusive(std::span<const double> times, std::span<const double> msd,
                  std::array<std::size_t, 2> rows, double tolerance) {
  const auto is_linear = [&](std::size_t a, std::size_t b) {
    return std::abs(std::log(msd[b] / msd[a]) / std::log(times[b] / times[a]) - 1) < tolerance;
  };
  const std::size_t middle = (rows[0] + rows[1]) / 2;
  return middle > rows[0] && is_linear(rows[0], middle) && is_linear(middle, rows[1]);
}

}  // namespace

/// From t/4 to t. Short lags have the better statistics, and long ones are sure to be diffusive.
std::array<std::size_t, 2> DiffusionFit::choose_window(std::span<const double> times,
                                                       std::span<const double> msd,
                                                       double duration) const {
  if (window_) return rows_nearest(times, *window_);
  std::array<std::size_t, 2> rows{};
  for (const double part : {40, 20, 10, 5}) {
    const double end = std::min(duration / part, times.back());
    rows = rows_nearest(times, {end / 4, end});
    if (is_diffusive(times, msd, rows, 0.04)) break;
  }
  return rows;
}

AnalysisResult DiffusionFit::estimate(
    const Correlator& correlator, const Subsets& subsets,
    const std::function<AnalysisResult(Correlator::Means)>& table) const {
  const std::vector<Quantity> whole = table(correlator.sums().means()).columns;
  const std::vector<double>& times = whole[0].data;
  std::vector<std::array<std::size_t, 2>> windows(subsets.size());
  for (std::size_t subset = 0; subset < subsets.size(); ++subset)
    windows[subset] = choose_window(times, whole[subset + 1].data, correlator.duration());

  AnalysisResult result = correlator.sums().estimate([&](Correlator::Means means) {
    AnalysisResult found = table(means);
    for (std::size_t subset = 0; subset < subsets.size(); ++subset) {
      const Quantity& msd = found.columns[subset + 1];
      const auto [first, last] = windows[subset];
      const double slope = (msd.data[last] - msd.data[first]) / (times[last] - times[first]);
      add_value_with_si(found,
                        subsets.of({.name = "diffusion",
                                    .label = "diffusion coefficient",
                                    .data = {slope / (2 * dimension_)},
                                    .reach = {msd.reach[last]}},
                                   subset),
                        units_, {.length = 2, .time = -1});
    }
    return found;
  });

  const std::size_t each = result.values.size() / subsets.size();  // 2 with the value in SI units
  for (std::size_t k = 0; k < result.values.size(); ++k) {
    if (is_diffusive(times, whole[k / each + 1].data, windows[k / each], 0.15)) continue;
    result.values[k].settled = false;
    if (!result.note.empty()) continue;
    result.note = "the motion is not diffusive in the window, so the slope may mislead";
    if (k >= each) result.note += " for " + result.values[k].name;
  }
  // Scripts may count the values, so those of the parts come last.
  add_window(result, times[windows[0][0]], times[windows[0][1]]);
  std::rotate(result.values.begin() + static_cast<std::ptrdiff_t>(each), result.values.end() - 2,
              result.values.end());
  return result;
}

}  // namespace loup
