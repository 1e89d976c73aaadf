#include <cmath>

#include "dynamics/thermostats/styles.hpp"

namespace loup {
namespace {

/// Sets the temperature now and then. It samples no ensemble.
class Rescale final : public Thermostat {
 public:
  Rescale(Coupling shared, std::int64_t every, double window, double fraction)
      : Thermostat(std::move(shared)), every_(every), window_(window), fraction_(fraction) {}

  [[nodiscard]] std::string_view style() const override { return "rescale"; }
  [[nodiscard]] bool acts_at(StepPart part, const Tick& tick) const override {
    return part == StepPart::kAfterSecondKick && tick.step % every_ == 0;
  }

  double act(const Step& step) override {
    return rescale(step, [&](double twice_kinetic) {
      const double thermal_energy = twice_kinetic / step.freedom;
      const double excess = thermal_energy - step.thermal_energy;
      if (std::abs(excess) <= window_ * step.context.units.boltzmann) return 1.0;
      return std::sqrt(1 - fraction_ * excess / thermal_energy);
    });
  }

 private:
  std::int64_t every_;
  double window_;
  double fraction_;
};

}  // namespace

ThermostatPointer make_rescale(Thermostat::Coupling coupling, std::int64_t every, double window,
                               double fraction) {
  return std::make_shared<Rescale>(std::move(coupling), every, window, fraction);
}

ThermostatPointer read_rescale(Options& options, Thermostat::Coupling coupling, double /*dt*/) {
  const std::int64_t every = options.steps("every", 1);
  const double window = options.number("window", 0, 0, 1e30);
  return make_rescale(std::move(coupling), every, window, options.number("fraction", 1, 0, 1));
}

}  // namespace loup
