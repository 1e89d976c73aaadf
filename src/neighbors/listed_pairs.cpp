#include "neighbors/listed_pairs.hpp"

#include <bit>
#include <limits>

#include "parallel/simd.hpp"

namespace loup {
namespace {

/// One bit for each of `count` places from `first` on that is within reach of `site`.
LOUP_VECTORISED std::uint64_t lanes_within(const std::array<std::vector<double>, 3>& place,
                                           std::size_t first, std::size_t count, const Vec3& site,
                                           double reach2) {
  std::uint64_t lanes = 0;
  for (std::uint64_t lane = 0; lane < count; ++lane) {
    const double x = place[0][first + lane] - site[0];
    const double y = place[1][first + lane] - site[1];
    const double z = place[2][first + lane] - site[2];
    lanes |= static_cast<std::uint64_t>(x * x + y * y + z * z < reach2) << lane;
  }
  return lanes;
}

}  // namespace

ListedPairs::ListedPairs(const Block& block, std::size_t cluster_size, double cutoff)
    : block_(block),
      cluster_size_(cluster_size),
      cutoff_(cutoff),
      type_(block.sites()),
      index_(block.sites()),
      masked_(block.list.masked.data()),
      listed_(block.list.sites.data()) {
  for (auto& along : place_) along.assign(block.sites(), std::numeric_limits<double>::infinity());
  block.for_each_site([&](std::size_t site, const Block& owner, std::size_t k, const Vec3& shift) {
    for (int axis = 0; axis < 3; ++axis) place_[axis][site] = owner.position[k][axis] + shift[axis];
    type_[site] = owner.type[k];
    index_[site] = owner.index[k];
  });
}

const std::vector<ListedPairs::Pair>& ListedPairs::scan(std::size_t row) {
  const std::size_t clusters = block_.first_ghost / cluster_size_;
  const auto first = static_cast<std::uint32_t>(row % clusters * cluster_size_);
  const auto page = static_cast<std::uint32_t>(row / clusters * PairList::kPage);
  const auto meet = [&](std::uint32_t site, std::uint64_t lanes) {
    lanes &= lanes_within(place_, first, cluster_size_, place(site), cutoff_ * cutoff_);
    for (; lanes != 0; lanes &= lanes - 1)
      found_.push_back({first + std::countr_zero(lanes), site});
  };
  found_.clear();
  const PairList::Row& counts = block_.list.rows[row];
  for (int n = 0; n < counts.masked; ++n, ++masked_) meet(page + masked_->site, masked_->lanes);
  for (int n = 0; n < counts.ends.back(); ++n) meet(page + *listed_++, ~0U);
  return found_;
}

}  // namespace loup
