// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_CANDIDATES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_CANDIDATES_INL
#undef LOUP_CANDIDATES_INL
#else
#define LOUP_CANDIDATES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "neighbors/ghosts-inl.hpp"

// The second part of a search: which sites are within range of each cluster.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

using Candidates = SearchSpace::Candidates;

inline constexpr std::int32_t kSiteBits = PairList::kPage - 1;

/// Ends the candidates with a vector of site -1, which no cluster lists.
HWY_INLINE void close(Candidates& candidates, std::size_t count) {
  candidates.count = count;
  for (int k = 0; k < 4; ++k) {
    hn::StoreU(splat(k == 3 ? -1 : 0), kFloats, candidates.values[k].data() + count);
  }
}

/// Orders one page's sites along the columns' axis, with their axes in the tiling's order.
inline void sort_page(const Block& block, std::size_t first, SearchSpace& space) {
  const std::size_t count = std::min(PairList::kPage, block.sites() - first);
  const auto [across, beside, along] = space.tiling.axes;
  const Interval extent = bounds(space.places[along].data() + first, count);
  const auto ranks = space.bins.rank({space.places[along].data() + first, count},
                                     std::max(-extent.low, extent.high));
  for (Candidates* candidates :
       {&space.of_page, &space.of_class, &space.of_slab, &space.of_column}) {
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
  if (space.site_class.empty()) return;
  space.class_in_page.grow(count + kLanes);
  for (std::size_t k = 0; k < count; ++k)
    space.class_in_page[ranks[k]] = space.site_class[first + k];
}

/// The candidates of the sorted page that are of one size class.
inline const Candidates& keep_class(std::size_t wanted, SearchSpace& space) {
  if (space.site_class.empty()) return space.of_page;
  std::size_t count = 0;
  for (std::size_t c = 0; c < space.of_page.count; c += kLanes) {
    const auto is_wanted = hn::Eq(hn::LoadU(kInts, space.class_in_page.data() + c),
                                  hn::Set(kInts, static_cast<std::int32_t>(wanted)));
    const Packer<kLanes> packer(bits_of(kInts, is_wanted) & first_bits(space.of_page.count - c));
    for (int k = 0; k < 4; ++k) {
      packer.store(hn::Load(kFloats, space.of_page.values[k].data() + c),
                   space.of_class.values[k].data() + count);
    }
    count += packer.count();
  }
  close(space.of_class, count);
  return space.of_class;
}

/// A run of whole clusters: a slab, a column or one cluster.
struct ClusterRun {
  std::array<const float*, 3> places;  // in the tiling's order of axes
  std::size_t count;
  float first_site;  // relative to the page, and 0 if the group lies before it
};

/// Keeps the candidates that do not come before `group` and are within reach of it across the
/// first two axes. Their order along the third is kept.
inline void narrow(const Candidates& wide, const ClusterRun& group, float reach, Candidates& near) {
  Floats middle[2], half_width[2];
  for (int k = 0; k < 2; ++k) {
    const Interval interval = bounds(group.places[k], group.count);
    middle[k] = splat(interval.middle());
    half_width[k] = splat(interval.half_width());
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
    const auto packer = pack(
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
  constexpr hn::CappedTag<float, kCluster> kOwn;
  HWY_ALIGN float terms[4][kCluster];
  auto own2 = hn::Set(kOwn, -error2);
  for (int k = 0; k < 3; ++k) {
    const auto place = hn::LoadU(kOwn, cluster.places[k]);
    hn::Store(hn::Mul(place, hn::Set(kOwn, -2)), kOwn, terms[k]);
    own2 = hn::MulAdd(place, place, own2);
  }
  hn::Store(own2, kOwn, terms[3]);
  const auto& [xs, ys, zs, sites] = space.of_column.values;
  const Interval along = bounds(cluster.places[2], kCluster);
  const float window = reach + space.bins.disorder();
  const std::size_t begin = crossing(zs.data(), space.of_column.count, along.low - window);
  const std::size_t end = crossing(zs.data(), space.of_column.count, along.high + window);
  const float *x_at = xs.data(), *y_at = ys.data(), *z_at = zs.data(), *site_at = sites.data();
  // The distances wait in the array of the results, which never overtake them. Two short loops run
  // faster than one long one.
  std::int32_t* found = space.found.data();
  for (std::size_t c = begin; c < end; c += kLanes) {
    const Floats x = hn::LoadU(kFloats, x_at + c);
    const Floats y = hn::LoadU(kFloats, y_at + c);
    const Floats z = hn::LoadU(kFloats, z_at + c);
    Floats least[kCluster];
    for (std::size_t p = 0; p < kCluster; ++p) {
      least[p] = hn::MulAdd(x, hn::Set(kFloats, terms[0][p]), hn::Set(kFloats, terms[3][p]));
      least[p] = hn::MulAdd(y, hn::Set(kFloats, terms[1][p]), least[p]);
      least[p] = hn::MulAdd(z, hn::Set(kFloats, terms[2][p]), least[p]);
    }
    for (std::size_t half = kCluster / 2; half > 0; half /= 2) {
      for (std::size_t p = 0; p < half; ++p) least[p] = hn::Min(least[p], least[p + half]);
    }
    const Floats own = hn::MulAdd(x, x, hn::MulAdd(y, y, hn::Mul(z, z)));
    hn::StoreU(hn::BitCast(kInts, hn::Add(own, least[0])), kInts, found + (c - begin));
  }
  const Floats reach2 = splat(reach * reach);
  const auto site_bits = hn::Set(kInts, kSiteBits);
  std::size_t count = 0;
  for (std::size_t c = begin; c < end; c += kLanes) {
    const auto distance2 = hn::LoadU(kInts, found + (c - begin));
    const Floats site = hn::LoadU(kFloats, site_at + c);
    const auto packer = pack(
        hn::And(hn::Lt(hn::BitCast(kFloats, distance2), reach2), hn::Ge(site, splat(first_later))));
    packer.store(hn::Or(hn::AndNot(site_bits, distance2), hn::ConvertTo(kInts, site)),
                 found + count);
    count += packer.count();
  }
  return count;
}

/// Cuts the block into clusters as its sort did, and lays their places out in the tiling's order of
/// axes. The last cluster of a class is filled up with copies of its last particle.
template <std::size_t kCluster>
void lay_out_clusters(const Block& block, const SizeClasses& classes, SearchSpace& space) {
  space.own = classes.bounds_in(block);
  space.tiling.cut(block, std::span(space.own).first(classes.count + 1), kCluster);
  const std::vector<std::uint32_t>& first_cluster = space.tiling.classes;
  for (int k = 0; k < 3; ++k) {
    const float* from = block.reference[space.tiling.axes[k]].data();
    space.in_clusters[k].grow(first_cluster.back() * kCluster);
    float* to = space.in_clusters[k].data();
    for (std::size_t a = 0; a < classes.count; ++a) {
      if (space.own[a] == space.own[a + 1]) continue;
      std::fill(
          std::copy(from + space.own[a], from + space.own[a + 1], to + first_cluster[a] * kCluster),
          to + first_cluster[a + 1] * kCluster, from[space.own[a + 1] - 1]);
    }
  }
  for (auto* entries : {&space.found, &space.inside, &space.shell})
    entries->grow(std::min(PairList::kPage, block.sites()));
}

/// The sites of one page that are in range of one cluster.
struct Found {
  std::size_t first_site;      // of the page
  std::size_t first_particle;  // of the cluster
  std::size_t particles;       // in the cluster
  std::size_t count;           // of the entries in SearchSpace::found
};

/// Which clusters look for sites, and how far.
struct Seekers {
  std::size_t size_class;
  std::size_t begin;  // the first cluster
  std::size_t end;
  double range;
};

/// Narrows the sorted candidates of a page to a slab and then to a column, and is left with one
/// contiguous window of them for each cluster. It calls `take(Found)` for each of the seekers.
template <std::size_t kCluster, class Take>
HWY_INLINE void search_clusters(const Block& block, const Seekers& seekers, std::size_t first_site,
                                const Candidates& candidates, SearchSpace& space,
                                const Take& take) {
  const auto [size_class, begin, end, range] = seekers;
  const float reach = safe_range(block, range);
  const auto error2 = static_cast<float>(4e-6 * std::pow(norm(block.half_extent) + range, 2));
  const Tiling& tiling = space.tiling;
  const auto particle_at = [&, a = size_class](std::size_t cluster) {
    return std::min<std::size_t>(space.own[a] + (cluster - tiling.classes[a]) * kCluster,
                                 space.own[a + 1]);
  };
  const auto group = [&](std::size_t from, std::size_t to) {
    ClusterRun clusters{{},
                        (to - from) * kCluster,
                        static_cast<float>(std::max(particle_at(from), first_site) - first_site)};
    for (int k = 0; k < 3; ++k) clusters.places[k] = space.in_clusters[k].data() + from * kCluster;
    return clusters;
  };
  auto slab = tiling.slabs.begin();
  for (auto column = tiling.columns.begin(); column + 1 != tiling.columns.end(); ++column) {
    if (*column == *slab) {
      if (slab[1] > begin && slab[0] < end)
        narrow(candidates, group(slab[0], slab[1]), reach, space.of_slab);
      ++slab;
    }
    if (column[1] <= begin || column[0] >= end) continue;
    narrow(space.of_slab, group(column[0], column[1]), reach, space.of_column);
    for (std::size_t c = std::max<std::size_t>(column[0], begin);
         c < std::min<std::size_t>(column[1], end); ++c) {
      const float first_later = group(c + 1, c + 1).first_site;
      const std::size_t count =
          space.of_column.count == 0
              ? 0
              : test_distances<kCluster>(group(c, c + 1), first_later, reach, error2, space);
      take(Found{first_site, particle_at(c), particle_at(c + 1) - particle_at(c), count});
    }
  }
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
