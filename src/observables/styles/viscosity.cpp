#include <numbers>

#include "observables/green_kubo.hpp"

namespace loup {
namespace {

/// The shear viscosity at rest, V/kT times the integral of the shear stress's autocorrelation.
class Viscosity final : public GreenKubo {
 public:
  Viscosity(Options& options, const AnalysisSetup& setup)
      : GreenKubo(options, setup,
                  {"viscosity",
                   "viscosity",
                   {.energy = 1, .length = -setup.box.dimension, .time = 1},
                   "shear modulus"}) {
    if (setup.box.volume() == 0)
      options.fail("style", "a viscosity needs a volume; give system.box");
  }

  [[nodiscard]] Needs needs() const override { return {.thermo = true}; }

  /// In an isotropic fluid, each independent part of the traceless tensor is a shear stress.
  void add(const Sample& sample, Team& team) override {
    const auto [xx, yy, zz, xy, xz, yz] = sample.pressure;
    const std::array shear{xy, (xx - yy) / 2, xz, yz,
                           (xx + yy - 2 * zz) / (2 * std::numbers::sqrt3)};
    correlator_.add(sample.time, std::span(shear).first(parts()), team,
                    {sample.box.volume(), sample.temperature});
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    return correlator_.footprint(parts(), sampling);
  }

 private:
  [[nodiscard]] int parts() const { return dimension_ == 3 ? 5 : 2; }

  [[nodiscard]] double factor(Correlator::Means means) const override {
    return Correlator::extra(means, 0) / (units_.boltzmann * Correlator::extra(means, 1)) /
           (units_.pressure * units_.pressure * parts());
  }
};

AnalysisMaker read_viscosity(Options& options, const AnalysisSetup& setup) {
  return setup.strained_part ? read_steady_shear(options, setup)
                             : read_analysis<Viscosity>(options, setup);
}

}  // namespace

AnalysisStyle viscosity_style() {
  return {"viscosity",    "Shear viscosity", {"points", "max_lag", "window"}, 5,
          read_viscosity, Spacing::kEven,    Loading::kRestOrSteadyShear};
}

}  // namespace loup
