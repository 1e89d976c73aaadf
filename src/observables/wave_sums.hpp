#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/exact_sum.hpp"
#include "observables/wave_shells.hpp"

namespace loup {

/// Sums exp(i k·r) over particles, for a list of wave vectors.
///
/// Each term is a product of one phase for each axis. These are found only for the numbers of waves
/// that the list has, each from the one before. So the cost follows the length of the list, however
/// many waves would fit the box.
class WaveSums {
 public:
  WaveSums(const Box& box, std::span<const Wave> waves);

  /// Adds the cosine and the sine of each wave to `sums`, for wrapped positions. Each term is
  /// rounded by `exact` and does not depend on the other particles. It checks for interruption.
  void add(std::span<const Vec3> positions, const ExactTerms& exact, double* sums) const;

  /// The memory that add() works in, for at most so many waves.
  static double working_bytes(double waves);

 private:
  Triangular cell_;
  std::array<std::vector<std::int32_t>, 3> numbers_;  // for each axis: the sizes in use, rising
  /// For each wave and axis, its place among those of all axes, and the sign of its number.
  std::vector<std::array<std::uint32_t, 3>> places_;
  std::vector<std::array<double, 3>> signs_;
};

}  // namespace loup
