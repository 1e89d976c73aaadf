#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

/// Sets the temperature now and then. It samples no ensemble.
void rescale(Bath& bath) {
  const Thermostat& thermostat = bath.thermostat;
  if (bath.tick.step % thermostat.every != 0) return;
  bath.rescale([&](double twice_kinetic) {
    const double thermal_energy = twice_kinetic / bath.freedom;
    const double excess = thermal_energy - bath.thermal_energy;
    if (std::abs(excess) <= thermostat.window * bath.boltzmann) return 1.0;
    return std::sqrt(1 - thermostat.fraction * excess / thermal_energy);
  });
}

}  // namespace loup
