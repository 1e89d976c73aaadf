#include "observables/diffusion.hpp"
#include "observables/displacements.hpp"

namespace loup {
namespace {

/// The mean squared displacement, and the diffusion coefficient from its slope.
class Msd final : public Analysis {
 public:
  Msd(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        displacements_(options, setup),
        correlator_(Correlator::Kind::kDistance, options),
        fit_(options, setup) {
    correlator_.share_among_ranks(displacements_.members().part(dimension_));
    if (types().size() > 1) correlator_.keep_terms(types().size());
  }

  [[nodiscard]] Needs needs() const override { return displacements_.needs(); }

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

  void state(Archive& archive) override {
    displacements_.state(archive);
    correlator_.state(archive);
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    return correlator_.footprint(dimension_ * group_size(), sampling, displacements_.bytes());
  }

 private:
  [[nodiscard]] const Subsets& types() const { return displacements_.types(); }

  Displacements displacements_;
  Correlator correlator_;
  DiffusionFit fit_;
};

}  // namespace

AnalysisStyle msd_style() {
  return {
      "msd", "Mean squared displacement", {"group", "remove_drift", "points", "max_lag", "window"},
      10,    read_analysis<Msd>,          Spacing::kEvenOrCycles};
}

}  // namespace loup
