#include "observables/green_kubo.hpp"
#include "observables/heat_flux.hpp"

namespace loup {
namespace {

/// The thermal conductivity, V/kT² times the integral of the heat flux's autocorrelation.
class Conductivity final : public GreenKubo {
 public:
  Conductivity(Options& options, const AnalysisSetup& setup)
      : GreenKubo(options, setup,
                  {"conductivity",
                   "thermal conductivity",
                   {.energy = 1, .length = 2 - setup.box.dimension, .time = -1, .temperature = -1},
                   "heat flux autocorrelation"}) {
    if (setup.box.volume() == 0)
      options.fail("style", "a conductivity needs a volume; give system.box");
  }

  [[nodiscard]] Needs needs() const override {
    return {.velocities = true, .thermo = true, .shares = true};
  }

  void add(const Sample& sample, Team& team) override {
    const Vec3 flux = heat_flux(*sample.particles, *sample.shares, units_);
    correlator_.add(sample.time, flux, team, {sample.box.volume(), sample.temperature});
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    return correlator_.footprint(3, sampling);
  }

 private:
  [[nodiscard]] double factor(Correlator::Means means) const override {
    const double temperature = Correlator::extra(means, 1);
    return 1 / (dimension_ * Correlator::extra(means, 0) * units_.boltzmann * temperature *
                temperature);
  }
};

}  // namespace

AnalysisStyle conductivity_style() {
  return {"conductivity",
          "Thermal conductivity",
          {"points", "max_lag", "window"},
          5,
          read_analysis<Conductivity>,
          Spacing::kEven};
}

}  // namespace loup
