#pragma once

#include "dynamics/mobility.hpp"
#include "dynamics/streaming.hpp"
#include "particles/domain.hpp"

namespace loup {

/// Sums over the free particles of a group, with the masses of Mobility.
struct KineticSums {
  Tensor tensor{};  // of mass times velocity times velocity
  Vec3 momentum;
  Vec3 angular_momentum;  // about the origin, with unwrapped positions
  double mass = 0;
  double particles = 0;

  KineticSums& operator+=(const KineticSums& other) {
    for (std::size_t k = 0; k < tensor.size(); ++k) tensor[k] += other.tensor[k];
    momentum += other.momentum;
    angular_momentum += other.angular_momentum;
    mass += other.mass;
    particles += other.particles;
    return *this;
  }
};

/// The velocities must be settled. They count relative to `stream`, if there is one. Collective.
inline KineticSums kinetic_sums(const Domain& domain, const Mobility& mobility,
                                const Group& group = {}, const StreamField* stream = nullptr) {
  Members::carry(group, domain);
  return domain.sum_blocks<KineticSums>([&](const Block& block, int) {
    KineticSums part;
    mobility.for_each_free({group, domain, block}, [&](std::size_t k) {
      const double mass = mobility.mass(block.type[k]);
      const Vec3 velocity = stream != nullptr ? block.velocity[k] - stream->at(block, k)
                                              : domain.wrapped_velocity(block, k);
      const Vec3 momentum = mass * velocity;
      add_outer_product(part.tensor, velocity, mass);
      part.momentum += momentum;
      part.angular_momentum +=
          cross(domain.box().unwrapped(block.position[k], block.image[k]), momentum);
      part.mass += mass;
      ++part.particles;
    });
    return part;
  });
}

/// From a KineticSums tensor. It is 0 without any degree of freedom.
inline double temperature_of(const Tensor& kinetic, double freedom, const Units& units) {
  return freedom > 0 ? trace(kinetic) / (freedom * units.boltzmann) : 0;
}

}  // namespace loup
