#include <fmt/format.h>

#include "core/suggest.hpp"
#include "dynamics/minimizers/minimizer.hpp"
#include "observables/analysis.hpp"
#include "observables/sample_series.hpp"

namespace loup {
namespace {

/// The minimum of the energy that each sample falls into, found on a copy.
class InherentStructures final : public Analysis {
 public:
  InherentStructures(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        series_({{"energy", "inherent energy", unit({.energy = 1})},
                 {"pressure", "inherent pressure", pressure_label(units_, dimension_)},
                 {"displacement", "distance to the minimum", unit({.length = 1})}},
                units_) {
    quench_.style = options.word("minimizer", names_of(minimizer_styles()));
    quench_.tolerance = options.positive("tolerance", quench_.tolerance);
    quench_.most_steps = options.steps("max_steps", quench_.most_steps);
  }

  [[nodiscard]] Needs needs() const override { return {.minimizer = true}; }

  void add(const Sample& sample, Team& /*team*/) override {
    const InherentStructure found = sample.find_inherent_structure(quench_);
    series_.add(sample.time, {found.energy, found.pressure, found.displacement});
    unconverged_ += found.has_converged ? 0 : 1;
  }

  [[nodiscard]] AnalysisResult result() const override {
    AnalysisResult result = series_.result();
    if (unconverged_ == 0) return result;
    result.note = fmt::format(
        "{} of the samples have not reached a minimum; raise max_steps or "
        "tolerance",
        unconverged_);
    for (Quantity& value : result.values) value.settled = false;
    return result;
  }

  void state(Archive& archive) override {
    series_.state(archive);
    archive.value("unconverged", unconverged_);
  }

  /// The estimate of a whole run adds the copy, since only that knows the size of its lists.
  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    return series_.footprint(sampling);
  }

 private:
  Quench quench_;
  SampleSeries series_;
  std::int64_t unconverged_ = 0;
};

}  // namespace

AnalysisStyle inherent_structure_style() {
  return {"inherent-structure",
          "Inherent structures",
          {"minimizer", "tolerance", "max_steps"},
          10'000,
          read_analysis<InherentStructures>};
}

}  // namespace loup
