#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/box.hpp"

namespace loup {

/// A wave vector that fits the box, as the number of whole waves along each edge.
using Wave = std::array<int, 3>;

/// The wave vectors up to a length, in shells of equal width. Of k and -k it has only one, since
/// both give the same structure factor.
class WaveShells {
 public:
  WaveShells(const Box& box, double range, std::size_t shells);

  /// The most waves along each edge. It is 0 for an axis that is not periodic.
  [[nodiscard]] const Wave& most() const { return most_; }
  [[nodiscard]] double length(const Wave& wave) const;

  /// About how many vectors choose() gives.
  [[nodiscard]] double estimate(std::size_t per_shell) const;

  /// Each shell's vectors. If it has too many, they are a random choice that favours no direction,
  /// and that is the same in every run. It checks for interruption.
  [[nodiscard]] std::vector<std::vector<Wave>> choose(std::size_t per_shell) const;

 private:
  [[nodiscard]] double inner_radius(std::size_t shell) const;
  [[nodiscard]] std::size_t shell_of(const Wave& wave) const;
  [[nodiscard]] Wave most_within(double radius) const;
  [[nodiscard]] double estimate_within(std::size_t shell) const;
  [[nodiscard]] std::vector<std::vector<Wave>> list(std::size_t shells,
                                                    std::size_t per_shell) const;
  [[nodiscard]] std::vector<Wave> draw(std::size_t shell, std::size_t count) const;

  Box box_;
  double range_;
  std::size_t shells_;
  Wave most_;
  int axes_;  // those along which a wave fits
};

}  // namespace loup
