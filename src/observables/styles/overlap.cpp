#include "observables/distance_analysis.hpp"
#include "observables/relaxation.hpp"

namespace loup {
namespace {

/// The self overlap Q, which is the share of particles that have moved less than some distance, and
/// its variance over time origins: the four-point susceptibility χ4 = N (<Q²> - <Q>²).
class SelfOverlap final : public DistanceAnalysis {
 public:
  SelfOverlap(Options& options, const AnalysisSetup& setup)
      : DistanceAnalysis(options, setup), distance_(options.positive("distance", 0.3 * sigma_)) {
    correlator_.keep_terms(2);
  }

  void add(const Sample& sample, Team& team) override {
    const auto count_near = [&](const Correlator::Piece& piece, std::span<double> sums) {
      std::int64_t near = 0;
      displacements_.for_each_squared(piece, [&](std::size_t, double squared) {
        near += static_cast<int>(squared < distance_ * distance_);
      });
      sums[0] += static_cast<double>(near);
    };
    const auto square = [](std::span<double> sums) { sums[1] = sums[0] * sums[0]; };
    correlator_.add(sample, displacements_.update(sample, team), team, {count_near, square});
  }

  [[nodiscard]] AnalysisResult result() const override {
    const Quantity lags = lag_column(correlator_, units_);
    const std::vector<std::int64_t> reach = correlator_.reach();
    AnalysisResult result = correlator_.sums().estimate([&](Correlator::Means means) {
      const std::vector<double> near = correlator_.curve_of_term(means, 0, 1);
      std::vector<double> chi = correlator_.curve_of_term(means, 1, 1);
      for (std::size_t row = 0; row < chi.size(); ++row)
        chi[row] = (chi[row] - near[row] * near[row]) / group_size();
      const Quantity overlap{
          "overlap", "overlap", "",   correlator_.curve_of_term(means, 0, 1 / group_size()),
          "",        "linear",  reach};
      return AnalysisResult{{lags, overlap, {"chi4", "χ4", "", chi, "", "linear", reach}},
                            {relaxation_time(lags, overlap)}};
    });
    result.note = note_on_relaxation(result);
    add_peak(result, "peak_chi4", result.columns[2]);
    return result;
  }

 private:
  double distance_;
};

}  // namespace

AnalysisStyle overlap_style() {
  return {"overlap",
          "Self overlap and four-point susceptibility",
          {"group", "distance", "remove_drift", "points", "max_lag"},
          10,
          read_analysis<SelfOverlap>,
          Spacing::kEvenOrCycles};
}

}  // namespace loup
