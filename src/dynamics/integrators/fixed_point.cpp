#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "dynamics/integrators/integrator.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

/// Numbers that are whole multiples of a power of two. Doubles hold them, and add them without
/// rounding, as long as they stay within range.
struct Quantum {
  double size = 0;

  /// It treats both signs alike, which is what makes a step reversible.
  [[nodiscard]] double round(double value) const {
    return std::nearbyint(value / size) * size + 0.0;
  }
  [[nodiscard]] Vec3 round(const Vec3& value) const {
    return {round(value[0]), round(value[1]), round(value[2])};
  }

  [[nodiscard]] double range() const { return size * 0x1p51; }  // leaves room for a periodic shift
  static Quantum with_range(double range) { return {std::ldexp(1.0, std::ilogb(range) + 1 - 51)}; }
};

/// Velocity Verlet in fixed point (Levesque and Verlet 1993; Rein and Tamayo 2018). Each kick and
/// drift adds a rounded amount that the same step, taken backwards, subtracts again.
class FixedPoint final : public Integrator {
 public:
  using Integrator::Integrator;

  /// Rounds the state. With edges that are whole multiples, wrapping is exact too.
  void prepare() override {
    length_ = Quantum::with_range(reach());
    speed_ = Quantum::with_range(length_.range() / (method.dt > 0 ? 16 * method.dt : 1));
    Box box = domain.box();
    box.origin = length_.round(box.origin);
    box.edges = length_.round(box.edges);
    box.tilt = length_.round(box.tilt);
    domain.set_box(box);
    motion.update([&](Block& block, int) {
      for (std::size_t k = 0; k < block.size(); ++k) {
        domain.wrap(block.index[k], block.position[k], block.image[k]);
        block.position[k] = length_.round(block.position[k]);
        block.velocity[k] = speed_.round(block.velocity[k]);
      }
    });
  }

  void step(const Tick& tick) override {
    // Half way between two possible positions, a wall is never hit exactly.
    mirrors_ = motion.mirrors();
    for (Wall& wall : mirrors_)
      wall.position = length_.round(wall.position) - wall.side * length_.size / 2;
    motion.move([&](Block& block, int thread) {
      kick(block, thread);
      drift(block);
    });
    update_forces(tick.measure, 0);
    motion.update([&](Block& block, int thread) { kick(block, thread); });
  }

  void state(Archive& archive) override {
    archive.value("length quantum", length_);
    archive.value("speed quantum", speed_);
  }

 private:
  /// How far from the origin a particle may get. In open space that is a guess, and a generous one.
  [[nodiscard]] double reach() const {
    const Box& box = domain.box();
    auto largest = domain.sum_blocks<Largest>([&](const Block& block, int) {
      Largest part;
      for (std::size_t k = 0; k < block.size(); ++k) {
        for (int axis = 0; axis < box.dimension; ++axis) {
          if (box.periodic[axis]) continue;
          part += {1024 * std::max(std::abs(block.position[k][axis]),
                                   100 * method.dt * std::abs(block.velocity[k][axis]))};
        }
      }
      return part;
    });
    for (int axis = 0; axis < 3; ++axis)
      largest += {4 * (std::abs(box.origin[axis]) + box.edges[axis] + 2 * norm(box.tilt))};
    return largest.value > 0 ? largest.value : 1024;
  }

  void kick(Block& block, int thread) {
    const std::span<const Vec3> on = forces.on(block, thread);
    for (std::size_t k = 0; k < block.size(); ++k) {
      block.velocity[k] +=
          speed_.round(method.dt / 2 * motion.mobility().inverse_mass(block, k) * on[k]);
      require_in_range(block, k, block.velocity[k], speed_, "velocity");
    }
  }

  void drift(Block& block) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      if (motion.mobility().moves(block, k))
        block.position[k] += length_.round(method.dt * block.velocity[k]);
      // Without lists, nothing else keeps it in the box.
      if (!motion.has_lists()) domain.wrap(block.index[k], block.position[k], block.image[k]);
      require_in_range(block, k, block.position[k], length_, "position");
    }
    for (const Wall& wall : mirrors_) motion.reflect(block, wall);
  }

  void require_in_range(const Block& block, std::size_t k, const Vec3& value,
                        const Quantum& quantum, std::string_view what) const {
    const double range = quantum.range();
    if (std::ranges::all_of(value, [&](double part) { return std::abs(part) < range; })) return;
    throw RunError(
        fmt::format("the {} of particle {} has left the range of the fixed-point numbers, which is "
                    "{:g}. A larger system.box widens it",
                    what, domain.topology().id[block.index[k]], range));
  }

  Quantum length_;
  Quantum speed_;
  std::vector<Wall> mirrors_;
};

}  // namespace

std::unique_ptr<Integrator> make_fixed_point(const Mechanics& mechanics) {
  return std::make_unique<FixedPoint>(mechanics);
}

}  // namespace loup
