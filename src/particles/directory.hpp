#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "parallel/ranks.hpp"
#include "parallel/team.hpp"
#include "particles/grid.hpp"

namespace loup {

/// The place of a cell along Hilbert's curve, which fills one small cube after another. So any run
/// of cells in this order is compact, and has little surface.
using CurvePlace = std::pair<Cell, std::uint64_t>;
CurvePlace place_along_curve(const Cell& cell);

/// The blocks of all ranks, numbered along the curve. Every rank has a copy, and owns one run of
/// them, which may be empty.
struct Directory {
  std::vector<Cell> cells;
  std::vector<std::int64_t> sizes;
  Shares runs;                       // rank r owns the numbers from runs[r] to runs[r + 1]
  std::vector<std::uint32_t> index;  // a hash table of the numbers, by cell

  /// Must come after any change of the cells, and before find().
  void index_cells();

  [[nodiscard]] std::optional<std::size_t> find(const Cell& cell) const {
    const std::uint32_t number = index[place_in_index(cell)];
    return number == kVacant ? std::nullopt : std::optional<std::size_t>(number);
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

 private:
  static constexpr std::uint32_t kVacant = ~std::uint32_t{0};

  /// Where the cell's number is, or would be.
  [[nodiscard]] std::size_t place_in_index(const Cell& cell) const {
    std::uint64_t hash = 0;
    for (const std::int64_t along : cell) hash = (hash ^ along) * 0x9E3779B97F4A7C15;
    for (std::size_t place = hash >> 32;; ++place) {
      place &= index.size() - 1;
      const std::uint32_t number = index[place];
      if (number == kVacant || (cells[number][0] == cell[0] && cells[number][1] == cell[1] &&
                                cells[number][2] == cell[2]))
        return place;
    }
  }
};

}  // namespace loup
