#include <algorithm>
#include <cmath>

#include "observables/correlator.hpp"
#include "observables/displacements.hpp"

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

/// The mean squared displacement, and the diffusion coefficient from its slope.
class Msd final : public Analysis {
 public:
  Msd(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        displacements_(options, setup),
        correlator_(Correlator::Kind::kDistance, options),
        window_(options.interval("window")) {
    correlator_.share_among_ranks(displacements_.members().part(dimension_));
  }

  [[nodiscard]] Needs needs() const override { return displacements_.needs(); }

  void add(const Sample& sample, Team& team) override {
    correlator_.add(sample.time, displacements_.update(sample, team), team, {},
                    sample.place_in_cycle);
  }

  [[nodiscard]] AnalysisResult result() const override {
    const std::vector<double> times = correlator_.times();
    const std::vector<std::int64_t> reach = correlator_.reach();
    const auto table = [&](Correlator::Means means) {
      return AnalysisResult{{lag_column(correlator_, units_),
                             {"msd", "mean squared displacement", unit({.length = 2}),
                              correlator_.curve(means, 1 / group_size()), "", "log", reach}}};
    };
    const std::vector<double> whole = correlator_.sums().estimate(table).columns[1].data;
    const auto rows = choose_window(times, whole);
    AnalysisResult result = correlator_.sums().estimate([&](Correlator::Means means) {
      AnalysisResult found = table(means);
      const std::vector<double>& msd = found.columns[1].data;
      const double slope = (msd[rows[1]] - msd[rows[0]]) / (times[rows[1]] - times[rows[0]]);
      add_value_with_si(found,
                        {.name = "diffusion",
                         .label = "diffusion coefficient",
                         .data = {slope / (2 * dimension_)},
                         .reach = {reach[rows[1]]}},
                        units_, {.length = 2, .time = -1});
      return found;
    });
    if (!is_diffusive(times, whole, rows, 0.15))
      result.note = "the motion is not diffusive in the window, so the slope may mislead";
    for (Quantity& value : result.values) value.settled &= result.note.empty();
    add_window(result, times[rows[0]], times[rows[1]]);
    return result;
  }

  void state(Archive& archive) override {
    displacements_.state(archive);
    correlator_.state(archive);
  }

  /// Beside the correlator, it holds each particle's last position and its displacement.
  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    const double width = dimension_ * group_size();
    return correlator_.footprint(width, sampling,
                                 sizeof(Vec3) * group_size() + sizeof(double) * width);
  }

 private:
  /// From t/4 to t. Short lags have the better statistics, and long ones are sure to be diffusive.
  [[nodiscard]] std::array<std::size_t, 2> choose_window(std::span<const double> times,
                                                         std::span<const double> msd) const {
    if (window_) return rows_nearest(times, *window_);
    std::array<std::size_t, 2> rows{};
    for (const double part : {40, 20, 10, 5}) {
      const double end = std::min(correlator_.duration() / part, times.back());
      rows = rows_nearest(times, {end / 4, end});
      if (is_diffusive(times, msd, rows, 0.04)) break;
    }
    return rows;
  }

  Displacements displacements_;
  Correlator correlator_;
  std::optional<std::array<double, 2>> window_;
};

}  // namespace

AnalysisStyle msd_style() {
  return {
      "msd", "Mean squared displacement", {"group", "remove_drift", "points", "max_lag", "window"},
      10,    read_analysis<Msd>,          Spacing::kEvenOrCycles};
}

}  // namespace loup
