#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/random.hpp"
#include "core/sequence.hpp"
#include "parallel/simd.hpp"
#include "particles/block.hpp"

namespace loup {

/// The friction and the noise of a Langevin bath, for many particles at once. Each gets
///
///   change = spread * (three normal numbers) - friction * velocity - offset
///
/// along the axes that the bath acts on. The normal numbers have single precision. Like those of
/// Random, they depend on the seed, the stream, the id and the step alone.
class Noise {
 public:
  /// How one particle responds. A weight of 0 leaves it out.
  struct Response {
    double weight = 0;
    double spread = 0;
    double friction = 0;
  };

  /// What becomes of the changes, and what their sum is.
  enum class Use {
    kSum,    // nothing; the sum is theirs
    kKick,   // they are added to the velocities; the sum is of weight times v^2 / 2 gained, by axis
    kForce,  // they are stored, and added to the forces; there is no sum
  };

  struct Batch {
    static constexpr std::size_t kRoom = 128;

    std::size_t size = 0;
    bool is_uniform = true;  // the first response then holds for all
    alignas(64) std::array<std::int64_t, kRoom> id;
    std::array<std::array<float, kRoom>, 3> normal;  // for each axis
    std::array<double, kRoom> weight, spread, friction;
  };

  /// Where a batch's particles are. The arrays must have room for a vector beyond their ends.
  struct Target {
    Use use;
    Vec3 offset;
    Axes axes;
    Vec3* velocity = nullptr;
    Vec3* change = nullptr;  // these two are for kForce
    Vec3* force = nullptr;
  };

  struct Kernels {
    void (*draw)(Batch& batch, std::uint64_t step, std::uint64_t key);
    Vec3 (*respond)(const Batch& batch, const Target& target, std::size_t first);
  };

  Noise(const Random& random, std::int64_t step, const SimdTarget& target);

  /// Three independent numbers with mean 0 and variance 1 for each id of the batch.
  void draw(Batch& batch) const { kernels_->draw(batch, step_, key_); }

  /// Acts on a block, with `response_of(k)` for each particle. With `is_uniform`, it asks only
  /// about the first. Returns the sum that the target's use names.
  template <class ResponseOf>
  Vec3 act(const Block& block, const Sequence<std::int64_t>& ids, const Target& target,
           bool is_uniform, const ResponseOf& response_of) const {
    Batch batch;
    batch.is_uniform = is_uniform;
    Vec3 sum;
    for (std::size_t first = 0; first < block.size(); first += Batch::kRoom) {
      const std::size_t size = batch.size = std::min(Batch::kRoom, block.size() - first);
      bool acts = false;
      for (std::size_t n = 0; n < (is_uniform ? 1 : size); ++n) {
        const Response response = response_of(first + n);
        batch.weight[n] = response.weight;
        batch.spread[n] = response.spread;
        batch.friction[n] = response.friction;
        acts |= response.weight != 0;
      }
      if (!acts && target.use != Use::kForce) continue;
      ids.look_up({block.index.data() + first, size}, batch.id.data());
      draw(batch);
      sum += kernels_->respond(batch, target, first);
    }
    return sum;
  }

 private:
  const Kernels* kernels_;
  std::uint64_t key_;
  std::int64_t step_;
};

}  // namespace loup
