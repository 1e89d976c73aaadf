#pragma once

#include <cstdint>

#include "particles/domain.hpp"

namespace loup {

/// A part of the cells around one. Those above it sort after it, and those below before it. If each
/// block looks only above, each pair of particles is found once.
enum class Side { kAbove, kBelow, kAll };

/// Calls `visit(block's number, turns)` for the occupied cells within `range` of `cell` on one
/// side. With kAll, the cell itself is among them. In a small box one block comes up once for each
/// of its periodic images.
template <class Visit>
void for_each_block_around(const Domain& domain, const Cell& cell, double range, Side side,
                           const Visit& visit) {
  const auto floor_divide = [](std::int64_t a, std::int64_t b) {
    return a / b - (a % b < 0 ? 1 : 0);
  };
  const Grid& grid = domain.grid();
  const int direction = side == Side::kBelow ? -1 : 1;
  Cell reach{};
  for (int k = 0; k < domain.box().dimension; ++k)
    reach[k] = static_cast<std::int64_t>(range / grid.edge[k] + 1e-6) + 1;
  for (Cell step{side == Side::kAll ? -reach[0] : 0}; step[0] <= reach[0]; ++step[0]) {
    for (step[1] = -reach[1]; step[1] <= reach[1]; ++step[1]) {
      for (step[2] = -reach[2]; step[2] <= reach[2]; ++step[2]) {
        if (side != Side::kAll && step <= Cell{}) continue;
        Cell other;
        Image image{};
        for (int k = 0; k < 3; ++k) {
          other[k] = cell[k] + direction * step[k];
          const std::int64_t turns = grid.count[k] > 0 ? floor_divide(other[k], grid.count[k]) : 0;
          other[k] -= turns * grid.count[k];
          image[k] = static_cast<std::int32_t>(turns);
        }
        if (const auto number = domain.directory().find(other)) visit(*number, image);
      }
    }
  }
}

}  // namespace loup
