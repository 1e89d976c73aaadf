#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "parallel/ranks.hpp"
#include "parallel/team.hpp"
#include "particles/grid.hpp"

namespace loup {

/// The blocks of all ranks, numbered in the order of their cells. Every rank has a copy, and owns
/// one run of them, which may be empty.
struct Directory {
  std::vector<Cell> cells;
  std::vector<std::int64_t> sizes;
  Shares runs;  // rank r owns the numbers from runs[r] to runs[r + 1]

  [[nodiscard]] std::optional<std::size_t> find(const Cell& cell) const {
    const auto found = std::lower_bound(cells.begin(), cells.end(), cell);
    if (found == cells.end() || *found != cell) return {};
    return found - cells.begin();
  }

  [[nodiscard]] int rank_of(std::size_t number) const {
    return static_cast<int>(std::upper_bound(runs.begin(), runs.end(), number) - runs.begin()) - 1;
  }
  [[nodiscard]] ranks::Slice own() const { return {runs[ranks::own()], runs[ranks::own() + 1]}; }

  /// Estimates the work of each block from its particles and, if `listed` is given, from the
  /// entries of its last pair list. It decides which rank owns a block, which changes no bit of the
  /// results.
  [[nodiscard]] std::vector<double> work(std::span<const std::int64_t> listed = {}) const {
    std::vector<double> costs(sizes.size());
    for (std::size_t number = 0; number < costs.size(); ++number) {
      costs[number] =
          4 * cost_of(number) + (listed.empty() ? 0 : static_cast<double>(listed[number]));
    }
    return costs;
  }

  /// A block's cost in units of one particle, including a fixed overhead for the block itself.
  [[nodiscard]] double cost_of(std::size_t number) const {
    return 16 + static_cast<double>(sizes[number]);
  }
};

}  // namespace loup
