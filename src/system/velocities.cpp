#include "system/velocities.hpp"

#include <cmath>

#include "core/random.hpp"

namespace loup {

void draw_velocities(System& system, double temperature, const Units& units, std::uint64_t seed,
                     Team& team) {
  const Topology& topology = system.topology;
  const std::size_t count = system.size();
  std::vector<Vec3>& velocity = system.velocity;
  velocity.assign(count, Vec3());
  if (temperature == 0 || count < 2) return;

  const Random random(seed, Purpose::kVelocities);
  const auto mass = [&](std::size_t p) { return *topology.types[topology.type[p]].mass; };
  const auto momentum = team.sum_pieces<Vec3>(count, [&](std::size_t p) {
    velocity[p] = random.normal(topology.id[p]) * (1 / std::sqrt(mass(p)));
    if (system.box.dimension == 2) velocity[p][2] = 0;
    return mass(p) * velocity[p];
  });
  const Vec3 drift = momentum * (1 / team.sum_pieces<double>(count, mass));
  const auto twice_kinetic = team.sum_pieces<double>(count, [&](std::size_t p) {
    velocity[p] -= drift;
    return mass(p) * units.kinetic * dot(velocity[p], velocity[p]);
  });
  const double freedom = degrees_of_freedom(count, system.box.dimension);
  const double scale = std::sqrt(freedom * units.boltzmann * temperature / twice_kinetic);
  team.for_each_piece(count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t p = begin; p < end; ++p) velocity[p] *= scale;
  });
}

}  // namespace loup
