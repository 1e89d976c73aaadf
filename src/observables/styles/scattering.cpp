#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "observables/correlator.hpp"
#include "observables/displacements.hpp"

namespace loup {
namespace {

/// Where a curve first falls to 1/e.
double relaxation_time(std::span<const double> times, std::span<const double> f) {
  const double level = 1 / std::numbers::e;
  for (std::size_t row = 1; row < f.size(); ++row) {
    if (f[row] <= level)
      return std::lerp(times[row - 1], times[row], (f[row - 1] - level) / (f[row - 1] - f[row]));
  }
  return kUnknown;
}

/// The self-intermediate scattering function: the mean of cos(k Δx) over particles and axes.
class Scattering final : public Analysis {
 public:
  Scattering(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        wave_number_(options.positive("wave_number", 2 * std::numbers::pi / sigma_)),
        displacements_(options, setup),
        correlator_(Correlator::Kind::kProduct, options) {
    correlator_.share_among_ranks(displacements_.members().part(2 * dimension_));
  }

  [[nodiscard]] Needs needs() const override { return displacements_.needs(); }

  /// cos(a - b) is the product of the vectors (cos, sin), so no lag needs a cosine of its own.
  void add(const Sample& sample, Team& team) override {
    const std::span<const double> moved = displacements_.update(sample, team);
    phases_.resize(2 * moved.size());
    team.for_each_piece(moved.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t k = begin; k < end; ++k) {
        const double angle = wave_number_ * moved[k];
        phases_[2 * k] = std::cos(angle);
        phases_[2 * k + 1] = std::sin(angle);
      }
    });
    correlator_.add(sample.time, phases_, team, {}, sample.place_in_cycle);
  }

  [[nodiscard]] AnalysisResult result() const override {
    const Quantity lags = lag_column(correlator_, units_);
    const std::vector<std::int64_t> reach = correlator_.reach();
    const std::string legend = fmt::format("k = {:.4g}", wave_number_);
    AnalysisResult result = correlator_.sums().estimate([&](Correlator::Means means) {
      const std::vector<double> f = correlator_.curve(means, 1 / (dimension_ * group_size()));
      const double time = relaxation_time(lags.data, f);
      return AnalysisResult{{lags, {"f", "Fs(k, t)", "", f, legend, "linear", reach}},
                            {{.name = "relaxation_time",
                              .label = "relaxation time",
                              .units = lags.units,
                              .data = {time},
                              .reach = {reach[rows_nearest(lags.data, {time, time})[0]]}}}};
    });
    if (std::isnan(result.values[0].data[0]))
      result.note = "the function has not fallen to 1/e, so there is no relaxation time";
    return result;
  }

  void state(Archive& archive) override {
    displacements_.state(archive);
    correlator_.state(archive);
  }

  /// Beside the correlator, it holds each particle's last position, and for each axis its
  /// displacement with the cosine and sine of that.
  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    const double axes = dimension_ * group_size();
    return correlator_.footprint(2 * axes, sampling,
                                 sizeof(Vec3) * group_size() + 3 * sizeof(double) * axes);
  }

 private:
  double wave_number_;
  Displacements displacements_;
  Correlator correlator_;
  std::vector<double> phases_;
};

}  // namespace

AnalysisStyle scattering_style() {
  return {"scattering",
          "Self-intermediate scattering function",
          {"group", "wave_number", "remove_drift", "points", "max_lag"},
          10,
          read_analysis<Scattering>,
          Spacing::kEvenOrCycles};
}

}  // namespace loup
