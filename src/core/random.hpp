#pragma once

#include <array>
#include <cstdint>

#include "core/vec3.hpp"

namespace loup {

/// Each use of random numbers has its own stream. The values are part of every seeded result.
enum class Purpose : std::uint64_t {
  kVelocities = 1,
  kTypes = 2,
  kChains = 3,
  kPlaces = 4,
  kDiameters = 5,
  kThermostat = 10,
  kMinimizer = 11,
  kBrownianMoves = 12,
  kBrownianVelocities = 13,
  kSwaps = 14,
  kInsertions = 15,
  kScript = 16
};

/// Counter-based random numbers: a draw depends on its arguments alone, not on earlier draws,
/// so threads and restarts cannot change it.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose, std::uint64_t stream = 0)
      : seed_(seed), purpose_(purpose), stream_(stream) {}

  [[nodiscard]] std::array<std::uint64_t, 4> bits(std::int64_t id, std::int64_t step = 0) const;

  /// Three independent numbers in [0, 1).
  [[nodiscard]] Vec3 uniform(std::int64_t id, std::int64_t step = 0) const;

  /// Three independent numbers with mean 0 and variance 1.
  [[nodiscard]] Vec3 normal(std::int64_t id, std::int64_t step = 0) const;

  /// The sum of the squares of `count` normal numbers, which need not be whole. It uses ids from 1.
  [[nodiscard]] double chi_squared(double count, std::int64_t step) const;

 private:
  std::uint64_t seed_;
  Purpose purpose_;
  std::uint64_t stream_;
};

/// Mixes the bits of a number, so that a choice by the result is out of step with any lattice.
constexpr std::uint64_t scrambled(std::uint64_t number) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  for (int round = 0; round < 3; ++round) number = (number ^ (number >> 32)) * kGoldenRatio + 1;
  return number;
}

}  // namespace loup
