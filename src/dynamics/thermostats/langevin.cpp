#include <cmath>

#include "dynamics/thermostats/noise.hpp"
#include "dynamics/thermostats/thermostat.hpp"

namespace loup {
namespace {

/// The sum of `term(k, three normal numbers)` over the particles of `block` that the bath acts on.
template <class Sum, class Term>
Sum sum_draws(const Bath& bath, const Noise& noise, const Block& block, const Term& term) {
  const Mobility& mobility = bath.motion.mobility();
  const Group& group = bath.thermostat.group;
  const bool takes_all = mobility.all_free() && group.is_all();
  const auto takes = [&](std::int64_t index) {
    return takes_all || (mobility.is_free(index) && group.contains(index));
  };
  return noise.sum_over<Sum>(block, bath.ids, takes, term);
}

/// The velocity that noise of variance 1 / mass gives to the group's centre of mass.
Vec3 net_noise(const Bath& bath, const Noise& noise) {
  const auto impulses = bath.motion.update_and_sum<VectorMean>([&](const Block& block) {
    return sum_draws<VectorMean>(bath, noise, block, [&](std::size_t k, const Vec3& normal) {
      const double mass = bath.motion.mobility().mass(block.type[k]);
      return VectorMean{std::sqrt(mass) * normal, mass};
    });
  });
  return impulses.mean();
}

}  // namespace

/// Friction and noise for a whole step, solved exactly. In the middle of the drift, this is the O
/// of BAOAB (Leimkuhler and Matthews 2013).
void langevin(Bath& bath) {
  const double kept = std::exp(-bath.dt / bath.thermostat.tau);
  const double impulse =
      std::sqrt(-std::expm1(-2 * bath.dt / bath.thermostat.tau) * bath.thermal_energy);
  const Mobility& mobility = bath.motion.mobility();
  const Noise noise(bath.random, bath.tick.count);
  const Vec3 net = bath.thermostat.zero_net_noise ? impulse * net_noise(bath, noise) : Vec3();
  const Vec3 acts(bath.axes[0] ? 1 : 0, bath.axes[1] ? 1 : 0, bath.axes[2] ? 1 : 0);
  std::vector<double> spreads;  // of the velocity, for each type
  for (const double inverse_mass : mobility.inverse_masses())
    spreads.push_back(impulse * std::sqrt(inverse_mass));
  bath.heat += bath.motion.update_and_sum<double>([&](Block& block) {
    return sum_draws<double>(
        bath, noise, block, [&, kept, net, acts](std::size_t k, const Vec3& normal) {
          const Vec3 before = block.velocity[k];
          const Vec3 change =
              scaled((kept - 1) * before + spreads[block.type[k]] * normal - net, acts);
          block.velocity[k] = before + change;
          return -mobility.mass(block.type[k]) * dot(change, before + 0.5 * change);
        });
  });
}

}  // namespace loup
