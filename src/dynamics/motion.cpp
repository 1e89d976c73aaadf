#include "dynamics/motion.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace loup {
namespace {

/// Two kicks and a drift for `count` coordinates in a row. A kick of 0 changes nothing.
inline void move_row(double* __restrict position, double* __restrict velocity,
                     const double* __restrict force, std::size_t count, double first_kick,
                     double second_kick, double dt) {
  for (std::size_t n = 0; n < count; ++n) {
    velocity[n] = velocity[n] + first_kick * force[n] + second_kick * force[n];
    position[n] += dt * velocity[n];
  }
}

LOUP_VECTORISED void move_block(Block& block, const Vec3* forces, const Mobility& mobility,
                                const std::array<double, 2>& kicks, double dt) {
  const std::span<const double> inverse_masses = mobility.inverse_masses();
  const auto move_from = [&](std::size_t first, std::size_t count, double inverse) {
    move_row(block.position[first].data(), block.velocity[first].data(), forces[first].data(),
             3 * count, kicks[0] * inverse, kicks[1] * inverse, dt);
  };
  if (mobility.has_one_mass()) return move_from(0, block.size(), inverse_masses[0]);
  for (std::size_t k = 0; k < block.size(); ++k) move_from(k, 1, inverse_masses[block.type[k]]);
}

LOUP_VECTORISED void coast(Block& block, double dt) {
  double* __restrict position = block.position.data()->data();
  const double* __restrict velocity = block.velocity.data()->data();
  for (std::size_t n = 0, count = 3 * block.size(); n < count; ++n) position[n] += dt * velocity[n];
}

}  // namespace

void Motion::configure(const Method& method, Mobility mobility, Neighbors* neighbors) {
  mobility_ = std::move(mobility);
  neighbors_ = neighbors;
  mirrors_ = method.mirrors;
  max_speed_.reset();
  if (method.max_move) max_speed_ = *method.max_move / method.dt;
}

void Motion::scale(const Vec3& factors, const Group& group) {
  if (kick_count_ > 0) settle();
  scalings_.push_back({factors, &group});
}

void Motion::advance(Block& block, int thread, double dt) {
  if (!scalings_.empty()) apply_scalings(block);
  if (kick_count_ == 0 && dt == 0) return;
  const Vec3* forces = kick_count_ > 0 ? forces_.on(block, thread).data() : nullptr;
  if (!mobility_.all_free() || max_speed_) return advance_each(block, forces, dt);
  if (forces != nullptr) return move_block(block, forces, mobility_, kicks_, dt);
  coast(block, dt);
}

void Motion::apply_scalings(Block& block) const {
  for (const Scaling& scaling : scalings_) {
    mobility_.for_each_free(block, *scaling.group, [&, factors = scaling.factors](std::size_t k) {
      block.velocity[k] = scaled(block.velocity[k], factors) + Vec3();  // adding 0 clears a -0
    });
  }
}

void Motion::advance_each(Block& block, const Vec3* forces, double dt) const {
  for (std::size_t k = 0; k < block.size(); ++k) {
    Vec3& velocity = block.velocity[k];
    for (std::size_t n = 0; n < kick_count_ && mobility_.is_free(block.index[k]); ++n) {
      velocity += kicks_[n] * mobility_.inverse_mass(block, k) * forces[k];
      if (max_speed_ && norm(velocity) > *max_speed_) velocity *= *max_speed_ / norm(velocity);
    }
    if (mobility_.moves(block.index[k])) block.position[k] += dt * velocity;
  }
}

inline void Motion::finish_drift(Block& block, int thread) {
  if (!mirrors_.empty()) reflect(block, mirrors_);
  note_move(block, thread);
}

/// One reflection is too few for a particle that has crossed the whole gap between two mirrors.
void Motion::require_between_mirrors(const Block& block) const {
  for (const Wall& wall : mirrors_) require_in_front(domain_, block, wall);
}

void Motion::drift(double dt) {
  domain_.for_each_block([this, dt](Block& block, int thread) {
    advance(block, thread, dt);
    finish_drift(block, thread);
  });
  forget_pending();
}

/// Space stretches by half before the drift, and by half after it.
void Motion::drift(double dt, const Stretch& stretch) {
  Box box = domain_.box();
  const Vec3 fixed = stretch.fixed_point.value_or(box.origin);
  Vec3 growth;
  for (int k = 0; k < 3; ++k) growth[k] = std::expm1(stretch.rate[k] * dt / 2);
  for (int half = 0; half < 2; ++half) box.stretch(fixed, growth);
  domain_.set_box(box);
  const auto stretch_half = [&](Block& block) {
    for (Vec3& position : block.position) position += scaled(position - fixed, growth);
  };
  domain_.for_each_block([&](Block& block, int thread) {
    stretch_half(block);
    advance(block, thread, dt);
    stretch_half(block);
    finish_drift(block, thread);
  });
  forget_pending();
}

void Motion::reflect(Block& block, const std::vector<Wall>& mirrors) {
  for (const Wall& wall : mirrors) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (wall.distance(block.position[k]) >= 0 || !wall.group.contains(block.index[k])) continue;
      block.position[k] = wall.mirrored(block.position[k]);
      block.velocity[k][wall.axis] = 0 - block.velocity[k][wall.axis];
    }
  }
}

Vec3 Motion::twice_kinetic(const Group& group) {
  return update_and_sum<Vec3>([&](const Block& block) {
    Vec3 sum;
    mobility_.for_each_free(block, group, [&](std::size_t k) {
      sum += mobility_.mass(block.type[k]) * scaled(block.velocity[k], block.velocity[k]);
    });
    return sum;
  });
}

void Motion::reverse() {
  update([](Block& block, int) {
    for (Vec3& velocity : block.velocity) velocity = Vec3() - velocity;
  });
}

}  // namespace loup
