#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"

namespace loup {
namespace {

/// The mean of the random impulses on the group, for noise of variance 1 / mass.
Vec3 mean_impulse(Bath& bath) {
  struct Total {
    Vec3 impulse;
    double count = 0;
    void operator+=(const Total& other) { *this = {impulse + other.impulse, count + other.count}; }
  };
  const Mobility& mobility = bath.motion.mobility();
  const auto total = bath.motion.update_and_sum<Total>([&](const Block& block) {
    Total part;
    mobility.for_each_free(block, bath.thermostat.group, [&](std::size_t k) {
      part += {std::sqrt(mobility.mass(block.type[k])) *
                   bath.random.quick_normal(bath.ids[block.index[k]], bath.tick.count),
               1};
    });
    return part;
  });
  return total.impulse * (1 / std::max(1.0, total.count));
}

}  // namespace

/// Friction and noise for a whole step, solved exactly. In the middle of the drift, this is the O
/// of BAOAB (Leimkuhler and Matthews 2013).
void langevin(Bath& bath) {
  const double kept = std::exp(-bath.dt / bath.thermostat.tau);
  const double noise2 = -std::expm1(-2 * bath.dt / bath.thermostat.tau) * bath.thermal_energy;
  const Mobility& mobility = bath.motion.mobility();
  const Vec3 net = bath.thermostat.zero_net_noise ? std::sqrt(noise2) * mean_impulse(bath) : Vec3();
  bath.heat += bath.motion.update_and_sum<double>([&](Block& block) {
    double heat = 0;
    mobility.for_each_free(block, bath.thermostat.group, [&](std::size_t k) {
      const Vec3 before = block.velocity[k];
      const Vec3 after = kept * before +
                         std::sqrt(noise2 * mobility.inverse_mass(block, k)) *
                             bath.random.quick_normal(bath.ids[block.index[k]], bath.tick.count) -
                         mobility.inverse_mass(block, k) * net;
      Vec3& velocity = block.velocity[k];
      for (int axis = 0; axis < 3; ++axis)
        velocity[axis] = bath.axes[axis] ? after[axis] : before[axis];
      heat += mobility.mass(block.type[k]) / 2 * (dot(before, before) - dot(velocity, velocity));
    });
    return heat;
  });
}

}  // namespace loup
