#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "neighbors/exclusions.hpp"
#include "particles/pair_list.hpp"

namespace loup {

/// Turns what the search finds into a PairList, row by row. It holds one thread's work space.
class ListWriter {
 public:
  void start(std::size_t particles, std::size_t cluster_size, std::vector<Exclusions::Mask> masks);

  /// Adds the row of one cluster and page. `inside` holds sites within the cutoff, and `shell`
  /// the others, each with its bucket above the page bits. Both may be reordered.
  void add_row(std::size_t page, std::size_t cluster, std::span<std::int32_t> inside,
               std::span<std::int32_t> shell);

  /// Copies the rows into arrays of just their size.
  void finish(PairList& list) const;

 private:
  void exclude(std::size_t page, std::size_t first_particle, std::size_t first_masked,
               std::span<std::int32_t>& inside, std::span<std::int32_t>& shell);
  void move_to_masked(std::span<std::int32_t>& entries, std::int32_t* entry);

  std::size_t particles_ = 0;
  std::size_t cluster_size_ = 0;
  std::vector<Exclusions::Mask> exclusions_;
  std::vector<std::uint16_t> excluded_lanes_;  // for each site of a page; zero between rows
  std::vector<PairList::Row> rows_;
  std::vector<PairList::Masked> masked_;
  std::vector<PairList::Undecided> undecided_;
  Buffer<std::uint16_t> sites_;
  std::size_t site_count_ = 0;
};

}  // namespace loup
