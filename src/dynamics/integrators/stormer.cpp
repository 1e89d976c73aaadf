#include <utility>

#include "dynamics/integrators/integrator.hpp"
#include "particles/particle_column.hpp"

namespace loup {
namespace {

/// Position Verlet: next = 2 now - previous + a dt^2.
///
/// Its state is the last two positions that it has computed, now and next. It is one position
/// ahead because the velocity for output is (next - previous) / 2 dt. No step reads that velocity.
class Stormer final : public Integrator {
 public:
  using Integrator::Integrator;

  void step(const Tick& tick) override {
    if (!others_.exists()) begin();
    motion.move([&](Block& block, int) { step_to_next(block); });
    update_forces(tick.measure, method.dt / 2);
    find_next([](const Vec3& now, const Vec3& previous, const Vec3& push) {
      return 2 * now - previous + push;
    });
  }

  void interrupt() override { others_.clear(); }
  void state(Archive& archive) override { others_.state(archive, "other positions"); }

 private:
  /// The next position between steps, and the previous one within a step.
  struct Other {
    Vec3 position;
    Image image;  // the lists may have wrapped the particle since
    std::int32_t padding = 0;
  };

  Vec3& other(const Block& block, std::size_t k) {
    Other& held = others_.at(block, k);
    if (held.image != block.image[k]) {
      for (int axis = 0; axis < 3; ++axis) held.image[axis] -= block.image[k][axis];
      held = {domain.box().unwrapped(held.position, held.image), block.image[k]};
    }
    return held.position;
  }

  /// The first step is a Taylor series, to second order.
  void begin() {
    others_.create();
    motion.update([&](const Block& block, int) {
      for (std::size_t k = 0; k < block.size(); ++k) {
        others_.at(block, k) = {block.position[k] - method.dt * block.velocity[k], block.image[k]};
      }
    });
    find_next([](const Vec3& now, const Vec3& behind, const Vec3& push) {
      return 2 * now - behind + 0.5 * push;
    });
  }

  void step_to_next(Block& block) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (!motion.mobility().moves(block, k)) continue;
      Vec3& now = block.position[k];
      Vec3& previous = other(block, k);
      std::swap(now, previous);
      for (const Wall& wall : motion.mirrors()) {
        if (wall.distance(now) >= 0 || !Members(wall.group, domain, block).contains(k)) continue;
        now = wall.mirrored(now);
        previous = wall.mirrored(previous);
      }
      block.velocity[k] = 1 / method.dt * (now - previous);  // for drag
    }
  }

  template <class Formula>
  void find_next(const Formula& formula) {
    const double dt = method.dt;
    const Mobility& mobility = motion.mobility();
    const auto next_of = [&](const Block& block, std::size_t k, const Vec3& force) {
      return formula(block.position[k], other(block, k),
                     dt * dt * mobility.inverse_mass(block, k) * force);
    };
    const auto for_each_moving = [&](const auto& visit) {
      motion.update([&](Block& block, int thread) {
        const std::span<const Vec3> on = forces.on(block, thread);
        for (std::size_t k = 0; k < block.size(); ++k) {
          if (mobility.moves(block, k)) visit(block, k, on[k]);
        }
      });
    };
    if (!constraints.empty()) {  // they work on the way to the next position, as a velocity
      for_each_moving([&](Block& block, std::size_t k, const Vec3& force) {
        block.velocity[k] = 1 / dt * (next_of(block, k, force) - block.position[k]);
      });
      constraints.aim_drift(dt);
    }
    for_each_moving([&](Block& block, std::size_t k, const Vec3& force) {
      const Vec3 next = constraints.empty() ? next_of(block, k, force)
                                            : block.position[k] + dt * block.velocity[k];
      block.velocity[k] = 1 / (2 * dt) * (next - std::exchange(other(block, k), next));
    });
  }

  ParticleColumn<Other> others_{domain};
};

}  // namespace

std::unique_ptr<Integrator> make_stormer(const Mechanics& mechanics) {
  return std::make_unique<Stormer>(mechanics);
}

}  // namespace loup
