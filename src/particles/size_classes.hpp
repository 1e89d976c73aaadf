#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "particles/block.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// The types, grouped by how far their pair forces reach. A block keeps each class together, and
/// each pair of classes is searched to its own cutoff, so a few large particles do not lengthen the
/// lists of many small ones.
///
/// Class 0 is the **main class**: the one whose pairs with itself are the most work.
struct SizeClasses {
  static constexpr std::size_t kMost = 6;

  /// Where each class begins among the particles of a block, and then the size of the block.
  using Bounds = std::array<std::uint32_t, kMost + 1>;

  std::size_t count = 1;
  std::vector<std::uint8_t> of_type;  // empty if there is one class
  /// The longest cutoff of each pair of classes; 0 if they do not interact.
  std::array<std::array<double, kMost>, kMost> cutoffs{};

  /// One class for all types.
  static SizeClasses one(double cutoff) { return {.cutoffs = {{{cutoff}}}}; }

  [[nodiscard]] std::size_t of(std::size_t type) const { return count > 1 ? of_type[type] : 0; }
  [[nodiscard]] Bounds bounds_in(const Block& block) const;
  [[nodiscard]] double longest_cutoff() const;
};

/// `counts` has the number of particles of each type. Types of about one size share a class, and
/// so do all if a split would save little.
SizeClasses choose_size_classes(const PairModel& model, std::span<const std::int64_t> counts,
                                int dimension);

}  // namespace loup
