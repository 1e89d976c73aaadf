#pragma once

#include <array>
#include <cstdint>

#include "core/vec3.hpp"

namespace loup {

/// Each use of random numbers has its own stream. The values are part of every seeded result.
enum class Purpose : std::uint64_t { kVelocities = 1, kTypes = 2, kChains = 3, kPlaces = 4 };

/// Counter-based random numbers: a draw depends on its arguments alone, not on earlier draws,
/// so threads and restarts cannot change it.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose) : seed_(seed), purpose_(purpose) {}

  [[nodiscard]] std::array<std::uint64_t, 4> bits(std::int64_t id, std::int64_t step = 0) const;

  /// Three independent numbers in [0, 1).
  [[nodiscard]] Vec3 uniform(std::int64_t id, std::int64_t step = 0) const;

  /// Three independent numbers with mean 0 and variance 1.
  [[nodiscard]] Vec3 normal(std::int64_t id, std::int64_t step = 0) const;

 private:
  std::uint64_t seed_;
  Purpose purpose_;
};

}  // namespace loup
