#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/box.hpp"

namespace loup {

using Cell = std::array<std::int64_t, 3>;

/// Cuts space into equal cells, one for each block. Along an open axis they go on without end;
/// that costs nothing, because only the cells that hold particles get a block.
struct Grid {
  Vec3 origin;
  Vec3 edge;
  Cell count{};  // along a periodic axis; 0 along an open one

  /// For a position that is wrapped into the box's brick.
  [[nodiscard]] Cell cell_of(const Vec3& position) const;

  /// Whether cell_of() can number the position's cell.
  [[nodiscard]] bool reaches(const Vec3& position) const;
};

struct GridGoals {
  double range = 0;       // within which particles can be on each other's lists
  double widest = 0;      // floats relative to a block's centre lose digits in wider blocks
  double population = 0;  // the wanted number of particles in a typical particle's block
};

/// The size of a typical particle's block, from how often two of the sample share a cell.
double population(const Grid& grid, std::span<const Vec3> sample, std::size_t particles);

/// The coarsest grid that meets the goals, judged from a sample of the system's wrapped positions.
/// It must never depend on the number of threads, since the order of all sums follows from it.
Grid choose_grid(const Box& box, std::span<const Vec3> sample, std::size_t particles,
                 const GridGoals& goals);

}  // namespace loup
