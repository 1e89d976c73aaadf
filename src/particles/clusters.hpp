#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "particles/bin_sort.hpp"
#include "particles/block.hpp"

namespace loup {

/// Cuts a block into slabs along one axis, the slabs into columns along the second, and the
/// columns into clusters along the third, so that clusters are nearly cubes. The cuts go by count
/// and not by place, which leaves no cluster but the last partly empty.
struct Tiling {
  std::array<int, 3> axes{};
  std::vector<std::uint32_t> slabs;    // the first cluster of each, then the number of clusters
  std::vector<std::uint32_t> columns;  // likewise

  void cut(const Block& block, std::size_t cluster_size);
};

/// Fills blocks in cluster order. It holds one thread's work space.
class ClusterSorter {
 public:
  /// Replaces the block's particles, which must not alias `particles`, and sets its reference.
  /// That lies ahead of each particle along its velocity, by `lead` for the fastest.
  void fill(Block& block, std::span<const Particle> particles, std::size_t cluster_size,
            double lead);

  /// For each place in the block that was last filled, the place in `particles` that it came from.
  [[nodiscard]] std::span<const std::uint32_t> order() const {
    return {order_.data(), order_.size()};
  }

 private:
  Tiling tiling_;
  BinSort bins_;
  std::array<Buffer<float>, 3> place_;
  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> slot_;
  std::vector<std::uint32_t> group_of_cluster_;
  std::vector<std::uint32_t> next_slot_;
};

}  // namespace loup
