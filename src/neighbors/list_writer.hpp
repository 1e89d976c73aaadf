#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "particles/pair_list.hpp"

namespace loup {

/// Turns what the search finds into a PairList. It holds one thread's work space.
class ListWriter {
 public:
  void start(std::size_t particles_in_rows);

  /// Adds a site to the next row, for some lanes only.
  void add_masked(std::size_t site, std::uint32_t lanes) {
    if (lanes == 0) return;
    masked_.push_back(
        {static_cast<std::uint16_t>(site % PairList::kPage), static_cast<std::uint16_t>(lanes)});
  }

  /// Adds the row of one cluster and page. `inside` holds sites within the cutoff, and `shell`
  /// the others, each with its bucket above the page bits.
  void add_row(std::span<const std::int32_t> inside, std::span<const std::int32_t> shell,
               std::uint32_t all_lanes);

  /// Where to write up to `most` singles. keep_singles() then says how many they were.
  std::array<std::uint32_t*, 2> room_for_singles(std::size_t most) {
    for (Buffer<std::uint32_t>& side : singles_) side.grow(single_count_ + most);
    return {singles_[0].data() + single_count_, singles_[1].data() + single_count_};
  }
  void keep_singles(std::size_t count) { single_count_ += count; }
  /// The singles since the last call have this cutoff.
  void end_run(double cutoff);

  /// Copies it all into arrays of just their size. `cutoff` is that of the undecided pairs.
  void finish(PairList& list, std::span<const PairList::Undecided> undecided, double cutoff);

 private:
  std::size_t particles_in_rows_ = 0;
  std::vector<PairList::Row> rows_;
  std::vector<PairList::Masked> masked_;
  std::size_t first_masked_ = 0;  // of the next row
  Buffer<std::uint16_t> sites_;
  std::size_t site_count_ = 0;
  std::array<Buffer<std::uint32_t>, 2> singles_;
  std::size_t single_count_ = 0;
  std::vector<PairList::Run> runs_;
};

}  // namespace loup
