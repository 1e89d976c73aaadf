#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "particles/block.hpp"

namespace loup {

/// Walks a block's list one pair at a time, in double precision. It is several times slower than
/// the pair loop, and serves what that does not: exact sums, values for each particle, messages.
class ListedPairs {
 public:
  ListedPairs(const Block& block, std::size_t cluster_size, double cutoff);

  /// Calls `visit(a, b, position of a - position of b)` once for each pair of sites closer than
  /// the cutoff that is not excluded.
  template <class Visit>
  void for_each(const Visit& visit) {
    for (std::size_t row = 0; row < block_.list.rows.size(); ++row) {
      for (const auto [a, b] : scan(row)) visit(a, b, place(a) - place(b));
    }
  }

  [[nodiscard]] std::int32_t type(std::size_t site) const { return type_[site]; }
  [[nodiscard]] std::int64_t index(std::size_t site) const { return index_[site]; }

 private:
  using Pair = std::array<std::uint32_t, 2>;

  [[nodiscard]] Vec3 place(std::size_t site) const {
    return {place_[0][site], place_[1][site], place_[2][site]};
  }
  /// Rows must be taken in order.
  const std::vector<Pair>& scan(std::size_t row);

  const Block& block_;
  std::size_t cluster_size_;
  double cutoff_;
  std::array<std::vector<double>, 3> place_;
  std::vector<std::int32_t> type_;
  std::vector<std::int64_t> index_;
  const PairList::Masked* masked_;
  const std::uint16_t* listed_;
  std::vector<Pair> found_;
};

/// Calls `add(k, value)` with all that the blocks hold for particle k of `block`: its own site's
/// value, and then those of its ghosts. `by_site` has one array for each block.
template <class T, class Add>
void collect_sites(const Block& block, const std::vector<std::vector<T>>& by_site, const Add& add) {
  for (std::size_t k = 0; k < block.size(); ++k) add(k, by_site[block.slot][k]);
  for (const auto& [borrower, run] : block.ghost_copies) {
    for (std::size_t g = run->begin; g < run->end; ++g) {
      add(borrower->ghosts[g], by_site[borrower->slot][borrower->first_ghost + g]);
    }
  }
}

}  // namespace loup
