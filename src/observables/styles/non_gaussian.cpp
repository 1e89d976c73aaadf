#include "observables/distance_analysis.hpp"
#include "observables/relaxation.hpp"

namespace loup {
namespace {

/// The non-Gaussian parameter, α2 = d / (d + 2) <Δr⁴> / <Δr²>² - 1.
class NonGaussian final : public DistanceAnalysis {
 public:
  NonGaussian(Options& options, const AnalysisSetup& setup) : DistanceAnalysis(options, setup) {
    correlator_.keep_terms(kMoments * displacements_.types().size());
  }

  void add(const Sample& sample, Team& team) override {
    const auto moments = [&](const Correlator::Piece& piece, std::span<double> sums) {
      displacements_.for_each_squared(piece, [&](std::size_t subset, double squared) {
        sums[kMoments * subset] += squared;
        sums[kMoments * subset + 1] += squared * squared;
      });
    };
    const auto add_up = [&](std::span<double> sums) {
      displacements_.types().add_up(sums, kMoments);
    };
    correlator_.add(sample, displacements_.update(sample, team), team, {moments, add_up});
  }

  [[nodiscard]] AnalysisResult result() const override {
    const Subsets types = displacements_.steady_types();
    const std::vector<std::int64_t> reach = correlator_.reach();
    AnalysisResult result = correlator_.sums().estimate([&](Correlator::Means means) {
      AnalysisResult table{{lag_column(correlator_, units_)}};
      for (std::size_t subset = 0; subset < types.size(); ++subset) {
        const double factor = 1 / types.count(subset);
        const auto second = correlator_.curve_of_term(means, kMoments * subset, factor);
        auto alpha = correlator_.curve_of_term(means, kMoments * subset + 1, factor);
        for (std::size_t row = 0; row < alpha.size(); ++row) {
          if (second[row] == 0) continue;
          alpha[row] = dimension_ * alpha[row] / ((dimension_ + 2) * second[row] * second[row]) - 1;
        }
        table.columns.push_back(
            types.of({"alpha2", "non-Gaussian parameter", "", alpha, "", "linear", reach}, subset));
      }
      return table;
    });
    for (std::size_t subset = 0; subset < types.size(); ++subset) {
      add_peak(result, "peak", result.columns[subset + 1]);
      for (Quantity& value : std::span(result.values).last(2)) value = types.of(value, subset);
    }
    return result;
  }

 private:
  static constexpr std::size_t kMoments = 2;
};

}  // namespace

AnalysisStyle non_gaussian_style() {
  return {"non-gaussian",
          "Non-Gaussian parameter",
          {"group", "remove_drift", "points", "max_lag"},
          10,
          read_analysis<NonGaussian>,
          Spacing::kEvenOrCycles};
}

}  // namespace loup
