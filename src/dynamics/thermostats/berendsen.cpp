#include <algorithm>
#include <cmath>

#include "dynamics/thermostats/styles.hpp"

namespace loup {
namespace {

/// Relaxes the temperature towards the target. Its fluctuations are too small to be canonical.
class Berendsen final : public Thermostat {
 public:
  Berendsen(Coupling shared, double tau) : Thermostat(std::move(shared)), tau_(tau) {}

  [[nodiscard]] std::string_view style() const override { return "berendsen"; }

  double act(const Step& step) override {
    return rescale(step, [&](double twice_kinetic) {
      const double ratio = step.freedom * step.thermal_energy / twice_kinetic;
      return std::sqrt(1 + std::min(1.0, step.context.dt / tau_) * (ratio - 1));
    });
  }

 private:
  double tau_;
};

}  // namespace

ThermostatPointer make_berendsen(Thermostat::Coupling coupling, double tau) {
  return std::make_shared<Berendsen>(std::move(coupling), tau);
}

ThermostatPointer read_berendsen(Options& options, Thermostat::Coupling coupling, double /*dt*/) {
  return make_berendsen(std::move(coupling), read_tau(options, "0.5"));
}

}  // namespace loup
