#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

/// Friction and noise for a whole step, solved exactly. In the middle of the drift, this is the O
/// of BAOAB (Leimkuhler and Matthews 2013).
void langevin(Bath& bath) {
  const double kept = std::exp(-bath.dt / bath.thermostat.tau);
  const double noise2 = -std::expm1(-2 * bath.dt / bath.thermostat.tau) * bath.thermal_energy;
  const Mobility& mobility = bath.motion.mobility();
  bath.heat += bath.motion.update_and_sum<double>([&](Block& block) {
    double heat = 0;
    mobility.for_each_free(block, bath.thermostat.group, [&](std::size_t k) {
      const Vec3 before = block.velocity[k];
      const Vec3 after =
          kept * before + std::sqrt(noise2 * mobility.inverse_mass(block, k)) *
                              bath.random.quick_normal(bath.ids[block.index[k]], bath.tick.count);
      Vec3& velocity = block.velocity[k];
      for (int axis = 0; axis < 3; ++axis)
        velocity[axis] = bath.axes[axis] ? after[axis] : before[axis];
      heat += mobility.mass(block.type[k]) / 2 * (dot(before, before) - dot(velocity, velocity));
    });
    return heat;
  });
}

}  // namespace loup
