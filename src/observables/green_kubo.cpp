#include "observables/green_kubo.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace loup {

namespace {

/// The rows over which a running integral is flat: from 2 t to 4 t, where t is the first time
/// from which it stays within its error bar until 2 t. Empty if they would lie beyond `longest`.
std::optional<std::array<std::size_t, 2>> find_plateau(std::span<const double> times,
                                                       const Quantity& integral, double longest) {
  for (std::size_t row = 2; row < times.size() && 4 * times[row] <= longest; ++row) {
    const auto plateau = rows_nearest(times, {2 * times[row], 4 * times[row]});
    if (!std::isfinite(integral.error[plateau[1]])) break;
    bool is_flat = true;
    for (std::size_t later = row + 1; times[later] <= 2.01 * times[row]; ++later)
      is_flat &= std::abs(integral.data[later] - integral.data[row]) <= integral.error[later];
    if (is_flat) return plateau;
  }
  return {};
}

}  // namespace

GreenKubo::GreenKubo(Options& options, const AnalysisSetup& setup, Coefficient coefficient)
    : Analysis(setup),
      correlator_(Correlator::Kind::kFlux, options),
      coefficient_(std::move(coefficient)),
      window_(options.interval("window")) {}

AnalysisResult GreenKubo::result() const {
  const std::vector<double> times = correlator_.times();
  const std::vector<std::int64_t> reach = correlator_.reach();
  const Dimension dimension = coefficient_.dimension;
  Dimension per_time = dimension;
  --per_time.time;
  const auto table = [&](Correlator::Means means) {
    const double scale = factor(means);
    return AnalysisResult{
        {lag_column(correlator_, units_),
         {"correlation", coefficient_.correlation, unit(per_time), correlator_.curve(means, scale),
          "", "linear", reach},
         {"integral", coefficient_.label, unit(dimension), correlator_.integral(means, scale),
          "running integral", "linear", reach}}};
  };

  const Quantity integral = correlator_.sums().estimate(table).columns[2];
  // This is the longest lag that is averaged over many time origins.
  const double limit = std::min(correlator_.duration() / 8, times.back());
  const auto plateau =
      window_ ? rows_nearest(times, *window_) : find_plateau(times, integral, limit);
  const auto rows = plateau.value_or(rows_nearest(times, {limit / 2, limit}));

  AnalysisResult result = correlator_.sums().estimate([&](Correlator::Means means) {
    AnalysisResult found = table(means);
    const double* running = found.columns[2].data.data();
    const double mean = std::accumulate(running + rows[0], running + rows[1] + 1, 0.0) /
                        static_cast<double>(rows[1] + 1 - rows[0]);
    add_value_with_si(found,
                      {.name = coefficient_.name,
                       .label = coefficient_.label,
                       .data = {rows[1] > 0 ? mean : kUnknown},
                       .reach = {reach[rows[1]]}},
                      units_, dimension);
    return found;
  });
  if (!plateau) {
    result.note =
        "the running integral has reached no plateau; run for longer, or raise max_lag if it is "
        "set";
  } else if (window_ && (*window_)[1] > 1.2 * times.back()) {
    result.note = "the lags end before the window does";
  }
  // A window that was chosen from the noisy data scatters more than a fixed one, so it gets the
  // error bar of its last row.
  const double widening = window_ ? 1 : integral.error[rows[1]] / result.values[0].error[0];
  for (Quantity& value : result.values) {
    if (widening > 1) value.error[0] *= widening;
    value.settled &= result.note.empty();
  }
  add_window(result, times[rows[0]], times[rows[1]]);
  return result;
}

}  // namespace loup
