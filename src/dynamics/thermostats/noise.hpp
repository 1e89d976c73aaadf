#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/random.hpp"
#include "core/sequence.hpp"
#include "particles/block.hpp"

namespace loup {

/// Normally distributed numbers for many particles at once, in single precision. Like those of
/// Random, they depend on the seed, the stream, the id and the step alone.
class Noise {
 public:
  struct Batch {
    static constexpr std::size_t kRoom = 128;

    std::size_t size = 0;
    std::array<std::int64_t, kRoom> id;
    std::array<std::array<float, kRoom>, 3> normal;  // for each axis

    [[nodiscard]] Vec3 at(std::size_t n) const {
      return {normal[0][n], normal[1][n], normal[2][n]};
    }
  };

  Noise(const Random& random, std::int64_t step) : key_(random.bits(0)[0]), step_(step) {}

  /// Three independent numbers with mean 0 and variance 1 for each id of the batch.
  void draw(Batch& batch) const;

  /// The sum of `term(k, three normal numbers)` over the particles of `block` for which
  /// `takes(k)` holds.
  template <class Sum, class Takes, class Term>
  Sum sum_over(const Block& block, const Sequence<std::int64_t>& ids, const Takes& takes,
               const Term& term) const {
    Batch batch;
    std::array<std::uint32_t, Batch::kRoom> places;
    Sum sum{};
    const std::size_t size = block.size();
    for (std::uint32_t k = 0; k < size;) {
      std::size_t count = 0;
      for (; k < size && count < places.size(); ++k) {
        places[count] = k;
        batch.id[count] = ids[block.index[k]];
        count += takes(k) ? 1 : 0;
      }
      batch.size = count;
      draw(batch);
      for (std::size_t n = 0; n < count; ++n) sum += term(places[n], batch.at(n));
    }
    return sum;
  }

 private:
  std::uint64_t key_;
  std::int64_t step_;
};

}  // namespace loup
