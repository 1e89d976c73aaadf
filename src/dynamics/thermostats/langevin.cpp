#include <cmath>

#include "dynamics/thermostats/noise.hpp"
#include "dynamics/thermostats/thermostat.hpp"

namespace loup {
namespace {

/// Calls `visit(k, three normal numbers)` for the particles of `block` that the bath acts on.
template <class Visit>
void for_each_draw(const Bath& bath, const Noise& noise, const Block& block, const Visit& visit) {
  Noise::Batch batch;
  std::array<std::size_t, Noise::Batch::kRoom> places;
  const auto flush = [&] {
    noise.draw(batch);
    for (std::size_t n = 0; n < batch.size; ++n) visit(places[n], batch.at(n));
    batch.size = 0;
  };
  bath.motion.mobility().for_each_free(block, bath.thermostat.group, [&](std::size_t k) {
    places[batch.size] = k;
    batch.id[batch.size] = bath.ids[block.index[k]];
    if (++batch.size == places.size()) flush();
  });
  flush();
}

/// The velocity that noise of variance 1 / mass gives to the group's centre of mass.
Vec3 net_noise(const Bath& bath, const Noise& noise) {
  const Mobility& mobility = bath.motion.mobility();
  const auto impulses = bath.motion.update_and_sum<VectorMean>([&](const Block& block) {
    VectorMean part;
    for_each_draw(bath, noise, block, [&](std::size_t k, const Vec3& normal) {
      const double mass = mobility.mass(block.type[k]);
      part += {std::sqrt(mass) * normal, mass};
    });
    return part;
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
  bath.heat += bath.motion.update_and_sum<double>([&](Block& block) {
    double heat = 0;
    for_each_draw(bath, noise, block, [&](std::size_t k, const Vec3& normal) {
      const double inverse_mass = mobility.inverse_masses()[block.type[k]];
      const Vec3 before = block.velocity[k];
      const Vec3 change = (kept - 1) * before + impulse * std::sqrt(inverse_mass) * normal - net;
      const Vec3 after = before + scaled(change, acts);
      block.velocity[k] = after;
      heat += mobility.mass(block.type[k]) / 2 * (dot(before, before) - dot(after, after));
    });
    return heat;
  });
}

}  // namespace loup
