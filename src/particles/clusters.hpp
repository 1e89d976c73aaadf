#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/box.hpp"
#include "particles/bin_sort.hpp"
#include "particles/block.hpp"
#include "particles/size_classes.hpp"

namespace loup {

/// Cuts each size class of a block into slabs along one axis, the slabs into columns along the
/// second, and the columns into clusters along the third, so that clusters are nearly cubes. The
/// cuts go by count and not by place, which leaves no cluster but the last of a class partly empty.
struct Tiling {
  std::array<int, 3> axes{};
  std::vector<std::uint32_t> classes;  // the first cluster of each, then the number of clusters
  std::vector<std::uint32_t> slabs;    // likewise
  std::vector<std::uint32_t> columns;  // likewise

  /// `bounds` are those of the size classes among the block's particles.
  void cut(const Block& block, std::span<const std::uint32_t> bounds, std::size_t cluster_size);
};

/// How the particles of a block are put in order.
struct ClusterRule {
  const SizeClasses& classes;
  std::size_t cluster_size;
  /// A reference lies ahead of its particle along the velocity, by this much for the fastest.
  double lead = 0;
  /// If the velocities include a flow, this has it. The lists follow that by themselves.
  const Box* flowing = nullptr;
};

/// Fills blocks in cluster order. It holds one thread's work space.
class ClusterSorter {
 public:
  /// Replaces the block's particles, which must not alias `particles`, and sets its reference.
  void fill(Block& block, std::span<const Particle> particles, const ClusterRule& rule);

  /// For each place in the block that was last filled, the place in `particles` that it came from.
  [[nodiscard]] std::span<const std::uint32_t> order() const {
    return {order_.data(), order_.size()};
  }

 private:
  Buffer<Particle> relative_;  // the particles, with velocities that count from the flow
  Tiling tiling_;
  BinSort bins_;
  std::array<Buffer<float>, 3> place_;
  Buffer<std::uint32_t> order_;
  Buffer<std::uint32_t> slot_;
  std::vector<std::uint32_t> group_of_cluster_;
  std::vector<std::uint32_t> next_slot_;
};

}  // namespace loup
