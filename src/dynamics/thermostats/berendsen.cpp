#include <algorithm>
#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

/// Relaxes the temperature towards the target. Its fluctuations are too small to be canonical.
void berendsen(Bath& bath) {
  bath.rescale([&](double twice_kinetic) {
    const double ratio = bath.freedom * bath.thermal_energy / twice_kinetic;
    return std::sqrt(1 + std::min(1.0, bath.dt / bath.thermostat.tau) * (ratio - 1));
  });
}

}  // namespace loup
