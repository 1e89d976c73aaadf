#include "neighbors/near_pairs.hpp"

#include <algorithm>
#include <utility>

namespace loup {
namespace {

/// So many pairs stay in the first cache between the two loops.
constexpr std::size_t kPairsInBatch = 1024;
constexpr std::size_t kWidestVector = 16;

}  // namespace

void NearPairs::start(const SearchKernels& kernels, const Block& block, double range) {
  kernels_ = &kernels;
  block_ = &block;
  range_ = range;
  count_ = 0;
  sites_.grow(kQuad * (block.sites() + 1));
  kernels.load_sites(block, 1, sites_.data());
  // The particles have moved since the block was measured.
  extent_ = 2 * norm(block.half_extent) + norm(block.position[0] - block.carried_centre);
}

double NearPairs::widened(double cutoff) const { return cutoff + 1e-6 * (extent_ + cutoff); }

void NearPairs::make_room(std::size_t more, const Take& take) {
  if (count_ >= kPairsInBatch) finish(take);
  for (Buffer<std::uint32_t>& side : pairs_) side.grow(count_ + more + kWidestVector);
}

void NearPairs::add(const RowView& row, double cutoff, const Take& take) {
  make_room((row.masked.size() + row.sites.size()) * row.particles, take);
  count_ += kernels_->sift_row(sites_.data(), row, widened(cutoff), pairs_[0].data() + count_,
                               pairs_[1].data() + count_);
}

void NearPairs::finish(const Take& take) {
  if (count_ == 0) return;
  std::fill_n(pairs_[0].data() + count_, kWidestVector, 0);
  std::fill_n(pairs_[1].data() + count_, kWidestVector, kQuad * block_->sites());
  take({pairs_[0].data(), pairs_[1].data(), std::exchange(count_, 0)});
}

void NearPairs::for_each_listed(const SearchKernels& kernels, const Block& block, double range,
                                const Take& take) {
  start(kernels, block, range);
  const PairList& list = block.list;
  const PairList::Masked* masked = list.masked.data();
  const std::uint16_t* sites = list.sites.data();
  const std::size_t width = kernels.cluster_size;
  const std::size_t clusters = divide_up(list.particles_in_rows, width);
  for (std::size_t n = 0; n < list.rows.size(); ++n) {
    const PairList::Row& row = list.rows[n];
    const std::size_t first = n % clusters * width;
    add({first,
         std::min(width, list.particles_in_rows - first),
         n / clusters * PairList::kPage,
         {std::exchange(masked, masked + row.masked), row.masked},
         {std::exchange(sites, sites + row.ends.back()), row.ends.back()}},
        std::min(range, list.cutoff_of_rows), take);
  }
  for (std::size_t run = 0; run < list.runs.size(); ++run) {
    const SitePairs all = list.singles_of(run);
    const double cutoff = widened(std::min(range, list.runs[run].cutoff));
    for (std::size_t done = 0; done < all.count; done += kPairsInBatch) {
      const SitePairs some = all.part(done, kPairsInBatch);
      make_room(some.count, take);
      count_ += kernels.sift_singles(sites_.data(), some, cutoff, pairs_[0].data() + count_,
                                     pairs_[1].data() + count_);
    }
  }
  finish(take);
}

}  // namespace loup
