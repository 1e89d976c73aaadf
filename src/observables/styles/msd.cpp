#include "observables/diffusion.hpp"
#include "observables/distance_analysis.hpp"

namespace loup {
namespace {

/// The mean squared displacement, and the diffusion coefficient from its slope.
class Msd final : public DistanceAnalysis {
 public:
  Msd(Options& options, const AnalysisSetup& setup)
      : DistanceAnalysis(options, setup), fit_(options, setup) {
    if (types().size() > 1) correlator_.keep_terms(types().size());
  }

  void add(const Sample& sample, Team& team) override {
    const auto by_type = [&](const Correlator::Piece& piece, std::span<double> sums) {
      displacements_.for_each_squared(
          piece, [&](std::size_t subset, double squared) { sums[subset] += squared; });
    };
    correlator_.add(sample, displacements_.update(sample, team), team, {by_type});
  }

  [[nodiscard]] AnalysisResult result() const override {
    const Subsets shown = correlator_.has_terms() ? displacements_.steady_types() : types().whole();
    const std::vector<std::int64_t> reach = correlator_.reach();
    return fit_.estimate(correlator_, shown, [&](Correlator::Means means) {
      AnalysisResult table{{lag_column(correlator_, units_)}};
      for (std::size_t subset = 0; subset < shown.size(); ++subset) {
        const double factor = 1 / shown.count(subset);
        table.columns.push_back(
            shown.of({"msd", "mean squared displacement", unit({.length = 2}),
                      subset == 0 ? correlator_.curve(means, factor)
                                  : correlator_.curve_of_term(means, subset, factor),
                      "", "log", reach},
                     subset));
      }
      return table;
    });
  }

 private:
  [[nodiscard]] const Subsets& types() const { return displacements_.types(); }

  DiffusionFit fit_;
};

}  // namespace

AnalysisStyle msd_style() {
  return {
      "msd", "Mean squared displacement", {"group", "remove_drift", "points", "max_lag", "window"},
      10,    read_analysis<Msd>,          Spacing::kEvenOrCycles};
}

}  // namespace loup
