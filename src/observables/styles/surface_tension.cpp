#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"

namespace loup {
namespace {

/// The tension of flat interfaces across an axis, from the normal and the tangential pressure.
class SurfaceTension final : public Analysis {
 public:
  SurfaceTension(Options& options, const Subject& subject)
      : Analysis(subject),
        axis_(options.axis("axis", subject.box)),
        interfaces_(options.whole("interfaces", 2, 1, 1000)) {
    if (subject.box.volume() == 0)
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
    return sums_.estimate([&](BlockSums::Means means) {
      AnalysisResult result;
      add_value_with_si(result, {"surface_tension", "surface tension", "", {means[0]}}, units_,
                        {.energy = 1, .length = 1 - dimension_});
      return result;
    });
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
