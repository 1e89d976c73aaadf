#include "system/velocities.hpp"

#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace loup {

void draw_velocities(System& system, double temperature, const Units& units, std::uint64_t seed,
                     Team& team) {
  const Topology& topology = system.topology;
  const std::size_t count = system.size();
  const ranks::Slice held = system.held();
  std::vector<Vec3>& velocity = system.velocity;
  velocity.assign(held.size(), Vec3());
  if (temperature == 0 || count < 2) return;

  const auto sum = [&](const auto& term) {
    using Sum = decltype(term(0));
    std::vector<Sum> pieces = team.sums_of_pieces<Sum>(held.size(), term);
    if (system.is_sliced) pieces = ranks::gather(std::move(pieces));
    return std::accumulate(pieces.begin(), pieces.end(), Sum());
  };
  const Random random(seed, Purpose::kVelocities);
  const auto mass = [&](std::size_t k) {
    return *topology.types[topology.type[held.begin + k]].mass;
  };
  const Vec3 momentum = sum([&](std::size_t k) {
    velocity[k] = random.normal(topology.id[held.begin + k]) * (1 / std::sqrt(mass(k)));
    if (system.box.dimension == 2) velocity[k][2] = 0;
    return mass(k) * velocity[k];
  });
  const Vec3 drift = momentum * (1 / sum(mass));
  const double twice_kinetic = sum([&](std::size_t k) {
    velocity[k] -= drift;
    return mass(k) * units.kinetic * dot(velocity[k], velocity[k]);
  });
  const double freedom = degrees_of_freedom(count, system.box.dimension);
  const double scale = std::sqrt(freedom * units.boltzmann * temperature / twice_kinetic);
  team.for_each_piece(held.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) velocity[k] *= scale;
  });
}

}  // namespace loup
