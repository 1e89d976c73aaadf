#include "dynamics/motion.hpp"

#include <algorithm>
#include <span>

namespace loup {
namespace {

/// Two kicks and a drift for `count` coordinates in a row. A kick of 0 changes nothing.
inline void move(double* __restrict position, double* __restrict velocity,
                 const double* __restrict force, std::size_t count, double first_kick,
                 double second_kick, double dt) {
  for (std::size_t n = 0; n < count; ++n) {
    velocity[n] = velocity[n] + first_kick * force[n] + second_kick * force[n];
    position[n] += dt * velocity[n];
  }
}

LOUP_VECTORISED void move_block(Block& block, const Vec3* forces,
                                std::span<const double> inverse_masses, std::array<double, 2> kicks,
                                double dt) {
  const auto move_from = [&](std::size_t first, std::size_t count, double inverse) {
    move(block.position[first].data(), block.velocity[first].data(), forces[first].data(),
         3 * count, kicks[0] * inverse, kicks[1] * inverse, dt);
  };
  if (inverse_masses.size() == 1) return move_from(0, block.size(), inverse_masses[0]);
  for (std::size_t k = 0; k < block.size(); ++k) move_from(k, 1, inverse_masses[block.type[k]]);
}

}  // namespace

Motion::Motion(Domain& domain, Forces& forces, Neighbors* neighbors, const Units& units)
    : domain_(domain), forces_(forces), neighbors_(neighbors) {
  for (const ParticleType& type : domain.topology().types) {
    inverse_masses_.push_back(1 / (type.mass.value() * units.kinetic));
  }
  one_mass_ =
      std::equal(inverse_masses_.begin() + 1, inverse_masses_.end(), inverse_masses_.begin());
}

void Motion::pass(double dt, bool drifts) {
  const std::span<const double> masses(inverse_masses_.data(),
                                       one_mass_ ? 1 : inverse_masses_.size());
  domain_.for_each_block([&](Block& block, int thread) {
    move_block(block, forces_.on(block, thread).data(), masses, kicks_, dt);
    if (drifts && neighbors_ != nullptr) neighbors_->note_movement(block, thread);
  });
  kicks_ = {};
  kick_count_ = 0;
}

}  // namespace loup
