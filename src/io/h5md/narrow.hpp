#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "core/box.hpp"

namespace loup::h5 {

/// Rounds vectors to floats that stay within a range.
class Narrower {
 public:
  /// Accepts whatever a float can hold.
  Narrower();

  /// Also keeps positions inside `box` on those periodic axes along which it does not lean. One
  /// that would round onto the upper face takes the float below it, so that its image stays right.
  explicit Narrower(const Box& box);

  /// Writes three floats for each vector. Returns the index of the first that is out of range.
  std::optional<std::size_t> narrow(std::span<const Vec3> vectors, float* floats) const;

 private:
  // The limits of x, y and z are repeated, which makes a flat loop that the compiler vectorises.
  static constexpr std::size_t kLanes = 96;
  using Limits = std::array<float, kLanes>;

  Limits lowest_accepted_, highest_accepted_;
  Limits lowest_stored_, highest_stored_;
};

}  // namespace loup::h5
