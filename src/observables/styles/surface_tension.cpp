#include <cmath>

#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"

namespace loup {
namespace {

/// The tension of flat interfaces across an axis, from the normal and the tangential pressure.
class SurfaceTension final : public Analysis {
 public:
  SurfaceTension(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        axis_(options.axis("axis", setup.box)),
        interfaces_(options.whole("interfaces", 2, 1, 1000)) {
    if (setup.box.volume() == 0)
      options.fail("style", "a surface tension needs a volume; give system.box");
  }

  [[nodiscard]] Needs needs() const override { return {.thermo = true}; }

  void add(const Sample& sample, Team& /*team*/) override {
    const double normal = sample.pressure[axis_];
    const double tangential = (trace(sample.pressure) - normal) / (dimension_ - 1);
    sums_.next(1)[0] +=
        (normal - tangential) / units_.pressure * sample.box.edges[axis_] / interfaces_;
  }

  [[nodiscard]] AnalysisResult result() const override {
    AnalysisResult found = sums_.estimate([&](BlockSums::Means means) {
      AnalysisResult result;
      add_value_with_si(result, {"surface_tension", "surface tension", "", {means[0]}}, units_,
                        {.energy = 1, .length = 1 - dimension_});
      return result;
    });
    // One fluid phase has an isotropic pressure, so all that it gives is noise about zero.
    constexpr double kLeastErrors = 4;
    const Quantity& tension = found.values[0];
    if (std::abs(tension.data[0]) <= kLeastErrors * tension.error[0]) {
      found.note =
          "the tension cannot be told from zero: there is one phase and no interface across this "
          "axis, or the run is too short";
    } else if (tension.data[0] < 0) {
      found.note =
          "the tension is negative, so it is not that of fluid interfaces across this axis";
    }
    for (Quantity& value : found.values) value.settled &= found.note.empty();
    return found;
  }

  void state(Archive& archive) override { sums_.state(archive); }

 private:
  int axis_;
  int interfaces_;
  BlockSums sums_;
};

}  // namespace

AnalysisStyle surface_tension_style() {
  return {"surface-tension",
          "Surface tension",
          {"axis", "interfaces"},
          10,
          read_analysis<SurfaceTension>};
}

}  // namespace loup
