#include "neighbors/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbors/search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "parallel/packer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

using Candidates = SearchSpace::Candidates;
constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<std::int32_t> kInts;
constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats splat(double value) { return hn::Set(kFloats, static_cast<float>(value)); }

/// No site that matters is farther than this from the block's centre.
double outer_radius(const Block& block, const ListRange& range) {
  return norm(block.half_extent) + range.range();
}

/// The range, widened by more than floats can be wrong.
float safe_range(const Block& block, const ListRange& range) {
  return static_cast<float>(range.range() + 1e-5 * outer_radius(block, range));
}

/// How far `values` lie outside an interval.
HWY_INLINE Floats gap(Floats values, Floats middle, Floats half_width) {
  return hn::Max(hn::Sub(hn::Abs(hn::Sub(values, middle)), half_width), hn::Zero(kFloats));
}

void select_ghosts(Block& block, const ListRange& range, SearchSpace& space) {
  const double reach = safe_range(block, range);
  const Floats reach2 = splat(reach * reach);
  for (int k = 0; k < 3; ++k) {
    space.places[k].grow(block.first_ghost);
    float* padding = std::copy_n(block.reference[k].data(), block.size(), space.places[k].data());
    std::fill_n(padding, block.first_ghost - block.size(), block.reference[k][block.size() - 1]);
  }
  std::size_t count = 0;
  for (GhostRun& run : block.ghost_runs) {
    const Block& owner = *run.owner;
    const Vec3 between = owner.centre + run.shift - block.centre;
    space.ghosts.grow(count + owner.size());
    std::int32_t* ghosts = space.ghosts.data();
    const float* from[3];
    float* to[3];
    Floats offset[3], half_width[3];
    for (int k = 0; k < 3; ++k) {
      space.places[k].grow(block.first_ghost + count + owner.size());
      from[k] = owner.reference[k].data();
      to[k] = space.places[k].data() + block.first_ghost;
      offset[k] = splat(between[k]);
      half_width[k] = splat(block.half_extent[k]);
    }
    run.begin = count;
    for (std::size_t p = 0, size = owner.size(); p < size; p += kLanes) {
      Floats place[3];
      Floats distance2 = hn::Zero(kFloats);
      for (int k = 0; k < 3; ++k) {
        place[k] = hn::Add(hn::LoadU(kFloats, from[k] + p), offset[k]);
        const Floats outside = gap(place[k], hn::Zero(kFloats), half_width[k]);
        distance2 = hn::MulAdd(outside, outside, distance2);
      }
      const auto near = hn::Le(distance2, reach2);
      if (hn::AllFalse(kFloats, near)) continue;
      const Packer packer(hn::And(near, hn::FirstN(kFloats, std::min(size - p, kLanes))));
      packer.store(hn::Iota(kInts, static_cast<std::int32_t>(p)), ghosts + count);
      for (int k = 0; k < 3; ++k) packer.store(place[k], to[k] + count);
      count += packer.count();
    }
    run.end = count;
  }
  std::erase_if(block.ghost_runs, [](const GhostRun& run) { return run.begin == run.end; });
  block.ghosts.reset(count);
  std::copy_n(space.ghosts.data(), count, block.ghosts.data());
}

/// Ends the candidates with a vector of site -1, which no cluster lists.
HWY_INLINE void close(Candidates& candidates, std::size_t count) {
  candidates.count = count;
  for (int k = 0; k < 4; ++k) {
    hn::StoreU(splat(k == 3 ? -1 : 0), kFloats, candidates.values[k].data() + count);
  }
}

/// Orders one page's sites along the columns' axis, with their axes in the tiling's order.
void sort_page(const Block& block, std::size_t first, float reach, SearchSpace& space) {
  const std::size_t count = std::min(PairList::kPage, block.sites() - first);
  const auto [across, beside, along] = space.tiling.axes;
  const auto ranks = space.bins.rank({space.places[along].data() + first, count},
                                     static_cast<float>(block.half_extent[along]) + reach);
  for (Candidates* candidates : {&space.of_page, &space.of_slab, &space.of_column}) {
    for (auto& values : candidates->values) values.grow(count + kLanes);
  }
  auto& [x, y, z, site] = space.of_page.values;
  for (std::size_t k = 0; k < count; ++k) {
    x[ranks[k]] = space.places[across][first + k];
    y[ranks[k]] = space.places[beside][first + k];
    z[ranks[k]] = space.places[along][first + k];
    site[ranks[k]] = static_cast<float>(static_cast<std::int32_t>(k));
  }
  for (std::size_t padding = block.size(); padding < block.first_ghost; ++padding) {
    if (padding >= first && padding < first + count) site[ranks[padding - first]] = -1;
  }
  close(space.of_page, count);
}

struct Interval {
  float low;
  float high;
};

HWY_INLINE Interval bounds(const float* values, std::size_t count) {
  Interval interval{values[0], values[0]};
  for (std::size_t k = 1; k < count; ++k) {
    interval.low = values[k] < interval.low ? values[k] : interval.low;
    interval.high = values[k] > interval.high ? values[k] : interval.high;
  }
  return interval;
}

/// A run of whole clusters: a slab, a column or one cluster.
struct ClusterRun {
  std::array<const float*, 3> places;  // in the tiling's order of axes
  std::size_t count;
  float first_site;  // relative to the page, and 0 if the group lies before it
};

/// Keeps the candidates that do not come before `group` and are within reach of it across the
/// first two axes. Their order along the third is kept.
void narrow(const Candidates& wide, const ClusterRun& group, float reach, Candidates& near) {
  Floats middle[2], half_width[2];
  for (int k = 0; k < 2; ++k) {
    const Interval interval = bounds(group.places[k], group.count);
    middle[k] = splat((interval.high + interval.low) / 2);
    half_width[k] = splat((interval.high - interval.low) / 2);
  }
  const float* from[4];
  float* to[4];
  for (int k = 0; k < 4; ++k) {
    from[k] = wide.values[k].data();
    to[k] = near.values[k].data();
  }
  const Floats reach2 = splat(reach * reach);
  const Floats first_site = splat(group.first_site);
  std::size_t count = 0;
  for (std::size_t c = 0, end = wide.count; c < end; c += kLanes) {
    Floats values[4];
    for (int k = 0; k < 4; ++k) values[k] = hn::Load(kFloats, from[k] + c);
    const Floats x = gap(values[0], middle[0], half_width[0]);
    const Floats y = gap(values[1], middle[1], half_width[1]);
    const Packer packer(
        hn::And(hn::Le(hn::MulAdd(x, x, hn::Mul(y, y)), reach2), hn::Ge(values[3], first_site)));
    for (int k = 0; k < 4; ++k) packer.store(values[k], to[k] + count);
    count += packer.count();
  }
  close(near, count);
}

/// A place where nearly sorted values pass `limit`: the one before is below it and the one there
/// is not. Bisects without branches, which would be mispredicted half of the time.
HWY_INLINE std::size_t crossing(const float* values, std::size_t count, float limit) {
  std::size_t first = 0;
  for (; count > 1; count -= count / 2) {
    first += values[first + count / 2 - 1] < limit ? count / 2 : 0;
  }
  return first + (count == 1 && values[first] < limit ? 1 : 0);
}

/// Finds the later candidates within range of any particle of one cluster. Each entry is a site,
/// under the leading bits of its least squared distance: that only ever rounds the distance down.
template <std::size_t kCluster>
HWY_INLINE std::size_t test_distances(const ClusterRun& cluster, float first_later, float reach,
                                      float error2, SearchSpace& space) {
  // |p - c|^2 = |p|^2 - 2 p.c + |c|^2 takes three operations for each pair instead of six.
  HWY_ALIGN float terms[4][kCluster];
  for (std::size_t p = 0; p < kCluster; ++p) {
    terms[3][p] = -error2;
    for (int k = 0; k < 3; ++k) {
      terms[k][p] = -2 * cluster.places[k][p];
      terms[3][p] += cluster.places[k][p] * cluster.places[k][p];
    }
  }
  const auto& [xs, ys, zs, sites] = space.of_column.values;
  const Interval along = bounds(cluster.places[2], kCluster);
  const float window = reach + space.bins.disorder();
  const std::size_t begin = crossing(zs.data(), space.of_column.count, along.low - window);
  const std::size_t end = crossing(zs.data(), space.of_column.count, along.high + window);
  const float *x_at = xs.data(), *y_at = ys.data(), *z_at = zs.data(), *site_at = sites.data();
  const Floats reach2 = splat(reach * reach);
  const auto site_bits = hn::Set(kInts, PairList::kPage - 1);
  std::int32_t* found = space.found.data();
  std::size_t count = 0;
  for (std::size_t c = begin; c < end; c += kLanes) {
    const Floats x = hn::LoadU(kFloats, x_at + c);
    const Floats y = hn::LoadU(kFloats, y_at + c);
    const Floats z = hn::LoadU(kFloats, z_at + c);
    const Floats site = hn::LoadU(kFloats, site_at + c);
    Floats least[kCluster];
    for (std::size_t p = 0; p < kCluster; ++p) {
      least[p] = hn::MulAdd(x, hn::Set(kFloats, terms[0][p]), hn::Set(kFloats, terms[3][p]));
      least[p] = hn::MulAdd(y, hn::Set(kFloats, terms[1][p]), least[p]);
      least[p] = hn::MulAdd(z, hn::Set(kFloats, terms[2][p]), least[p]);
    }
    for (std::size_t p = 1; p < kCluster; ++p) least[0] = hn::Min(least[0], least[p]);
    const Floats distance2 = hn::MulAdd(x, x, hn::MulAdd(y, y, hn::MulAdd(z, z, least[0])));
    const Packer packer(hn::And(hn::Lt(distance2, reach2), hn::Ge(site, splat(first_later))));
    const auto entry =
        hn::Or(hn::AndNot(site_bits, hn::BitCast(kInts, distance2)), hn::ConvertTo(kInts, site));
    packer.store(entry, found + count);
    count += packer.count();
  }
  return count;
}

/// Splits the found entries at the cutoff, gives the outer ones their bucket, and adds the row.
HWY_INLINE void add_row(std::size_t page, std::size_t cluster, std::size_t count,
                        const ListRange& range, SearchSpace& space) {
  const auto site_bits = hn::Set(kInts, PairList::kPage - 1);
  const Floats cutoff2 = splat(range.cutoff * range.cutoff);
  const Floats per_length = splat(range.buckets_per_length());
  const Floats first_bucket = splat(1 - range.cutoff * range.buckets_per_length());
  const std::int32_t* found = space.found.data();
  std::int32_t* inside = space.inside.data();
  std::int32_t* shell = space.shell.data();
  std::size_t inside_count = 0;
  std::size_t shell_count = 0;
  for (std::size_t k = 0; k < count; k += kLanes) {
    const auto entry = hn::LoadU(kInts, found + k);
    const auto site = hn::And(entry, site_bits);
    const Floats distance2 = hn::Max(hn::BitCast(kFloats, hn::Xor(entry, site)), splat(0));
    const Floats bucket = hn::Clamp(hn::MulAdd(hn::Sqrt(distance2), per_length, first_bucket),
                                    splat(0), splat(PairList::kBuckets - 1));
    const auto keyed =
        hn::Or(hn::ShiftLeft<PairList::kPageBits>(hn::ConvertTo(kInts, bucket)), site);
    const auto present = hn::FirstN(kInts, std::min(count - k, kLanes));
    const auto is_inside = hn::And(present, hn::RebindMask(kInts, hn::Lt(distance2, cutoff2)));
    const Packer to_inside(is_inside);
    const Packer to_shell(hn::AndNot(is_inside, present));
    to_inside.store(site, inside + inside_count);
    to_shell.store(keyed, shell + shell_count);
    inside_count += to_inside.count();
    shell_count += to_shell.count();
  }
  space.writer.add_row(page, cluster, {inside, inside_count}, {shell, shell_count});
}

/// Sorts the sites once along the columns, narrows them to a slab and then to a column, and is
/// left with one contiguous window of candidates for each cluster. For each page and each cluster
/// from `begin` to `end`, it calls `take(page, cluster, count of entries in space.found)`.
template <std::size_t kCluster, class Take>
HWY_INLINE void search_clusters(const Block& block, const ListRange& range, SearchSpace& space,
                                std::size_t begin, std::size_t end, const Take& take) {
  const float reach = safe_range(block, range);
  const auto error2 = static_cast<float>(4e-6 * std::pow(outer_radius(block, range), 2));
  Tiling& tiling = space.tiling;
  tiling.cut(block, kCluster);
  for (auto* entries : {&space.found, &space.inside, &space.shell}) {
    entries->grow(std::min(PairList::kPage, block.sites()));
  }
  for (std::size_t first = 0; first < block.sites(); first += PairList::kPage) {
    const auto group = [&](std::size_t from, std::size_t to) {
      ClusterRun clusters{
          {}, (to - from) * kCluster, static_cast<float>(std::max(from * kCluster, first) - first)};
      for (int k = 0; k < 3; ++k) {
        clusters.places[k] = space.places[tiling.axes[k]].data() + from * kCluster;
      }
      return clusters;
    };
    sort_page(block, first, reach, space);
    auto slab = tiling.slabs.begin();
    for (auto column = tiling.columns.begin(); column + 1 != tiling.columns.end(); ++column) {
      if (*column == *slab) {
        if (slab[1] > begin && slab[0] < end)
          narrow(space.of_page, group(slab[0], slab[1]), reach, space.of_slab);
        ++slab;
      }
      if (column[1] <= begin || column[0] >= end) continue;
      narrow(space.of_slab, group(column[0], column[1]), reach, space.of_column);
      for (std::size_t c = std::max<std::size_t>(column[0], begin);
           c < std::min<std::size_t>(column[1], end); ++c) {
        take(first / PairList::kPage, c,
             test_distances<kCluster>(group(c, c + 1), group(c + 1, c + 1).first_site, reach,
                                      error2, space));
      }
    }
  }
}

/// What find_pairs() does with each cluster's entries. A lambda would not get the SIMD target.
struct RowAdder {
  const ListRange& range;
  SearchSpace& space;

  HWY_INLINE void operator()(std::size_t page, std::size_t cluster, std::size_t count) const {
    add_row(page, cluster, count, range, space);
  }
};

template <std::size_t kCluster>
void find_pairs(const Block& block, const ListRange& range, SearchSpace& space) {
  search_clusters<kCluster>(block, range, space, 0, block.first_ghost / kCluster,
                            RowAdder{range, space});
}

template <std::size_t kCluster>
void find_sites(const Block& block, const ListRange& range, SearchSpace& space, std::size_t begin,
                std::size_t end, const SearchKernels::TakeSites& take) {
  search_clusters<kCluster>(block, range, space, begin, end,
                            [&](std::size_t page, std::size_t cluster, std::size_t count) {
                              const std::span<std::int32_t> sites(space.found.data(), count);
                              for (std::int32_t& entry : sites) entry &= PairList::kPage - 1;
                              take(cluster, page * PairList::kPage, sites);
                            });
}

template <std::size_t kCluster>
void measure_movement(Block& block, const Vec3& centre_now, const Vec3& scale) {
  constexpr hn::CappedTag<double, kCluster> kDoubles;
  constexpr hn::Rebind<float, decltype(kDoubles)> kHalf;
  constexpr std::size_t kStep = hn::MaxLanes(kDoubles);
  using Doubles = hn::Vec<decltype(kDoubles)>;
  const std::size_t size = block.size();
  const double* position = block.position[0].data();
  const float* reference[3];
  Doubles centre[3], scales[3];
  for (int k = 0; k < 3; ++k) {
    reference[k] = block.reference[k].data();
    centre[k] = hn::Set(kDoubles, centre_now[k]);
    scales[k] = hn::Set(kDoubles, scale[k]);
  }
  float* cluster_moved2 = block.cluster_moved2.data();
  Doubles largest = hn::Zero(kDoubles);
  Doubles total = hn::Zero(kDoubles);  // a sum keeps a NaN, which a maximum may drop
  for (std::size_t first = 0; first < size; first += kCluster) {
    Doubles in_cluster = hn::Zero(kDoubles);
    for (std::size_t p = first; p < first + kCluster && p < size; p += kStep) {
      Doubles now[3];
      hn::LoadInterleaved3(kDoubles, position + 3 * p, now[0], now[1], now[2]);
      Doubles moved2 = hn::Zero(kDoubles);
      for (int k = 0; k < 3; ++k) {
        const Doubles then = hn::PromoteTo(kDoubles, hn::LoadU(kHalf, reference[k] + p));
        const Doubles moved = hn::MulSub(hn::Sub(now[k], centre[k]), scales[k], then);
        moved2 = hn::MulAdd(moved, moved, moved2);
      }
      if (p + kStep > size) moved2 = hn::IfThenElseZero(hn::FirstN(kDoubles, size - p), moved2);
      in_cluster = hn::Max(in_cluster, moved2);
      total = hn::Add(total, moved2);
    }
    largest = hn::Max(largest, in_cluster);
    *cluster_moved2++ = static_cast<float>(hn::GetLane(hn::MaxOfLanes(kDoubles, in_cluster)));
  }
  block.moved2 = std::isfinite(hn::GetLane(hn::SumOfLanes(kDoubles, total)))
                     ? hn::GetLane(hn::MaxOfLanes(kDoubles, largest))
                     : std::numeric_limits<double>::infinity();
}

template <typename Real, bool kNarrow>
SearchKernels kernels_for() {
  constexpr std::size_t kCluster =
      cluster_lanes<Real>(hn::MaxLanes(hn::ScalableTag<Real>()), kNarrow);
  return {&select_ghosts, &find_pairs<kCluster>, &find_sites<kCluster>, &measure_movement<kCluster>,
          kCluster};
}

}  // namespace

SearchKernels target_search_kernels(bool double_precision, bool is_narrow) {
  if (is_narrow) return double_precision ? kernels_for<double, true>() : kernels_for<float, true>();
  return double_precision ? kernels_for<double, false>() : kernels_for<float, false>();
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_search_kernels);

SearchKernels search_kernels(const SimdTarget& target, bool double_precision) {
  SearchKernels kernels{};
  with_simd_target(target, [&] {
    kernels = HWY_DYNAMIC_DISPATCH(target_search_kernels)(double_precision, target.is_narrow);
  });
  return kernels;
}

}  // namespace loup
#endif
