#pragma once

#include <cstdint>
#include <vector>

#include "particles/members.hpp"

namespace loup {

/// Sums of which most are 0, and so are left out. A block reaches only a few of many bins.
struct SparseTerm {
  std::uint64_t place;
  double value;
};
struct SparseSums : std::vector<SparseTerm> {  // in order of place
  void operator+=(const SparseSums& other);
};

/// One thread's sums for the bins that a block has reached so far.
class BinRows {
 public:
  void begin_block(std::size_t bins, std::size_t width);

  /// The sums of a bin. The pointer is valid until the next call.
  double* of(std::size_t bin) {
    if (row_of_bin_[bin] == kNone) add_row(bin);
    return sums_.data() + row_of_bin_[bin] * width_;
  }

  SparseSums end_block();

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  void add_row(std::size_t bin);

  std::size_t width_ = 0;
  std::vector<std::uint32_t> row_of_bin_;
  std::vector<std::size_t> reached_;
  std::vector<double> sums_;
};

/// Returns `width` sums for each bin in turn, to which `add(rows, block, k)` has added the terms of
/// each particle of a group. The bits are the same for any number of threads and ranks. Collective.
template <class Add>
std::vector<double> sum_by_bin(const Domain& domain, const Group& group, std::size_t bins,
                               std::size_t width, const Add& add) {
  Members::carry(group, domain);
  PerThread<BinRows> spaces(domain.team());
  const auto sparse = domain.sum_wide_blocks<SparseSums>([&](const Block& block, int thread) {
    BinRows& rows = spaces[thread];
    rows.begin_block(bins, width);
    Members(group, domain, block).for_each([&](std::size_t k) { add(rows, block, k); });
    return rows.end_block();
  });
  std::vector<double> sums(bins * width);
  for (const SparseTerm& term : sparse) sums[term.place] = term.value;
  return sums;
}

}  // namespace loup
