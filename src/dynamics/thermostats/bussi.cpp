#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

/// Stochastic rescaling (Bussi, Donadio and Parrinello 2007). The kinetic energy changes as it
/// would under friction and noise on every degree of freedom, and no direction changes.
void bussi(Bath& bath) {
  bath.rescale([&](double twice_kinetic) {
    const double kept = std::exp(-bath.dt / bath.thermostat.tau);
    const double noise2 = (1 - kept) * bath.thermal_energy / twice_kinetic;
    const double along =
        std::sqrt(kept) + std::sqrt(noise2) * bath.random.normal(0, bath.tick.count)[0];
    const double across2 = noise2 * bath.random.chi_squared(bath.freedom - 1, bath.tick.count);
    return std::sqrt(along * along + across2);
  });
}

}  // namespace loup
