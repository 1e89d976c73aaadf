#include <cmath>

#include "core/random.hpp"
#include "dynamics/thermostats/styles.hpp"

namespace loup {
namespace {

/// Stochastic rescaling (Bussi, Donadio and Parrinello 2007). The kinetic energy changes as it
/// would under friction and noise on every degree of freedom, and no direction changes.
class Bussi final : public Thermostat {
 public:
  Bussi(Coupling shared, double tau) : Thermostat(std::move(shared)), tau_(tau) {}

  [[nodiscard]] std::string_view style() const override { return "bussi"; }
  [[nodiscard]] bool is_canonical() const override { return true; }

  double act(const Step& step) override {
    return rescale(step, [&](double twice_kinetic) {
      const Random random(step.context.seed, Purpose::kThermostat, coupling.stream);
      const double kept = std::exp(-step.context.dt / tau_);
      const double noise2 = (1 - kept) * step.thermal_energy / twice_kinetic;
      const double along =
          std::sqrt(kept) + std::sqrt(noise2) * random.normal(0, step.tick.count)[0];
      const double across2 = noise2 * random.chi_squared(step.freedom - 1, step.tick.count);
      return std::sqrt(along * along + across2);
    });
  }

 private:
  double tau_;
};

}  // namespace

ThermostatPointer make_bussi(Thermostat::Coupling coupling, double tau) {
  return std::make_shared<Bussi>(std::move(coupling), tau);
}

ThermostatPointer read_bussi(Options& options, Thermostat::Coupling coupling, double /*dt*/) {
  return make_bussi(std::move(coupling), read_tau(options, "0.5"));
}

}  // namespace loup
