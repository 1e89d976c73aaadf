#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "neighbors/search.hpp"

namespace loup {

/// Turns a block's list into plain pairs of sites, for a measurement. It hands over all pairs that
/// are in range now, and perhaps some that lie a hair beyond. It holds one thread's work space.
class NearPairs {
 public:
  /// A batch is filled up to a whole vector with pairs of site 0 and the site after the last.
  using Take = std::function<void(const SitePairs& batch)>;

  /// All listed pairs within their own cutoffs and within `range`. The block's ghosts must be up to
  /// date, and its exclusions decided.
  void for_each_listed(const SearchKernels& kernels, const Block& block, double range,
                       const Take& take);

  // These three are for rows that are not in a list.
  void start(const SearchKernels& kernels, const Block& block, double range);
  void add(const RowView& row, const Take& take) { add(row, range_, take); }
  void finish(const Take& take);

 private:
  void add(const RowView& row, double cutoff, const Take& take);
  void make_room(std::size_t more, const Take& take);
  [[nodiscard]] double widened(double cutoff) const;

  const SearchKernels* kernels_ = nullptr;
  const Block* block_ = nullptr;
  double range_ = 0;
  double extent_ = 0;  // the farthest that a particle may be from the block's centre
  AlignedBuffer<float> sites_;
  std::array<Buffer<std::uint32_t>, 2> pairs_;
  std::size_t count_ = 0;
};

}  // namespace loup
