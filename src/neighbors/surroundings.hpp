#pragma once

#include <cstdint>

#include "particles/domain.hpp"

namespace loup {

/// A part of the cells around one. Those above it come after it by z, then y, then x, and those
/// below come before it. If each block looks only above, each pair of particles is found once.
enum class Side { kAbove, kBelow, kAll };

/// Calls `visit(block's number, turns)` for the occupied cells within `range` of `cell` on one
/// side. With kAll, the cell itself is among them. In a small box one block comes up once for each
/// of its periodic images.
///
/// In a tilted box, the copies of the brick beyond a face are shifted along the earlier axes, so
/// the cells to look at are shifted back by as much. Two blocks compute that shift with opposite
/// signs and the same rounding, so one is above the other exactly if that is below the first.
template <class Visit>
void for_each_block_around(const Domain& domain, const Cell& cell, double range, Side side,
                           const Visit& visit) {
  const Grid& grid = domain.grid();
  const Box& box = domain.sorted_box();
  const int direction = side == Side::kBelow ? -1 : 1;
  Cell other{};
  Image turns{};

  // Calls `then(has moved)` for each step along axis k, once the later axes have had theirs.
  const auto step_along = [&](int k, bool has_moved, const auto& then) {
    const double reach = k < box.dimension ? range / grid.edge[k] + 1 + 1e-6 : 0;
    const double shift = (Triangular{{}, box.tilt} * Vec3(0, turns[1], turns[2]))[k];
    const double back = shift == 0 ? 0 : -direction * shift / grid.edge[k];
    const auto first = static_cast<std::int64_t>(has_moved ? std::ceil(back - reach) : 0);
    const auto last = static_cast<std::int64_t>(std::floor(back + reach));
    for (std::int64_t step = first; step <= last; ++step) {
      const std::int64_t place = cell[k] + direction * step, count = grid.count[k];
      const std::int64_t whole = count > 0 ? place / count - (place % count < 0 ? 1 : 0) : 0;
      other[k] = place - whole * count;
      turns[k] = static_cast<std::int32_t>(whole);
      then(has_moved || step != 0);
    }
  };
  step_along(2, side == Side::kAll, [&](bool beyond_layer) {
    step_along(1, beyond_layer, [&](bool beyond_row) {
      step_along(0, beyond_row, [&](bool beyond_cell) {
        const auto number = beyond_cell ? domain.directory().find(other) : std::nullopt;
        if (number) visit(*number, turns);
      });
    });
  });
}

}  // namespace loup
