// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_SITES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_SITES_INL
#undef LOUP_SITES_INL
#else
#define LOUP_SITES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "neighbors/search.hpp"
#include "parallel/packer-inl.hpp"
#include "parallel/quads-inl.hpp"

// The sites of a block as the loops over its list read them: one quad for each.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// Beyond any cutoff, also as a squared distance, and its own square is still finite.
template <typename Real>
constexpr Real kFarAway = 1e18;

/// A site's type is held in the lowest bits of the number 1. Arithmetic on the bits of a small
/// whole number alone would be slow, because they are those of a subnormal one.
template <typename Real>
HWY_INLINE void put_type(Real* site, std::int32_t type) {
  const auto bits = std::bit_cast<hwy::MakeSigned<Real>>(Real{1}) | type;
  std::memcpy(site + 3, &bits, sizeof bits);
}
template <typename Real>
HWY_INLINE std::size_t type_of(const Real* site) {
  static_assert(std::endian::native == std::endian::little);
  std::uint16_t type = 0;
  std::memcpy(&type, site + 3, sizeof type);
  return type;
}

/// Writes a quad for each site: its position from the block's centre, times `scale`, and with
/// kTypes its type. Subtracting in double is what keeps floats accurate. The padding is far away,
/// and so is one more site after the last.
template <bool kTypes, typename Real>
void load_sites(const Block& block, double scale, Real* sites) {
  constexpr hn::CappedTag<double, 4> kDoubles;
  constexpr std::size_t kStep = hn::MaxLanes(kDoubles);
  const auto copy = [&](const Block& owner, const double* shift, Real* to, std::size_t count,
                        auto place_in_owner) HWY_ATTR {
    // Both loads take in the member that follows, which the mask drops.
    hn::Vec<decltype(kDoubles)> offsets[4 / kStep];
    for (std::size_t k = 0; k < 4; k += kStep) {
      const auto is_axis = hn::FirstN(kDoubles, 3 - k);
      offsets[k / kStep] = hn::Sub(
          hn::IfThenElseZero(is_axis, hn::LoadU(kDoubles, shift + k)),
          hn::IfThenElseZero(is_axis, hn::LoadU(kDoubles, block.carried_centre.data() + k)));
    }
    const auto scales = hn::Set(kDoubles, scale);
    const double* positions = owner.position[0].data();
    const std::int32_t* types = owner.type.data();
#pragma GCC unroll 4
    for (std::size_t n = 0; n < count; ++n, to += 4) {
      const std::size_t p = place_in_owner(n);
      for (std::size_t k = 0; k < 4; k += kStep) {
        const auto from = hn::LoadU(kDoubles, positions + 3 * p + k);
        const auto place = hn::Mul(hn::Add(from, offsets[k / kStep]), scales);
        if constexpr (std::is_same_v<Real, double>) {
          hn::Store(place, kDoubles, to + k);
        } else {
          constexpr hn::Rebind<float, decltype(kDoubles)> kHalf;
          hn::Store(hn::DemoteTo(kHalf, place), kHalf, to + k);
        }
      }
      if constexpr (kTypes) put_type(to, types[p]);
    }
  };
  static constexpr double kNoShift[4]{};
  copy(block, kNoShift, sites, block.size(), [](std::size_t n) { return n; });
  const auto pad = [&](std::size_t site) {
    std::copy_n(std::array<Real, 3>{kFarAway<Real>, 0, 0}.data(), 3, sites + kQuad * site);
    put_type(sites + kQuad * site, block.type[0]);
  };
  for (std::size_t site = block.size(); site < block.first_ghost; ++site) pad(site);
  pad(block.sites());
  for (const GhostRun& run : block.ghost_runs) {
    const std::uint32_t* ghosts = block.ghosts.data() + run.begin;
    copy(*run.owner, run.shift.data(), sites + 4 * (block.first_ghost + run.begin),
         run.end - run.begin, [ghosts](std::size_t n) { return ghosts[n]; });
  }
}

/// Where the quads of the sites at `places` are, for Quads.
template <typename Real>
struct QuadsAt {
  Real* quads;
  const std::uint32_t* places;

  HWY_INLINE Real* operator()(std::size_t lane) const { return quads + places[lane]; }
};

/// Likewise for a loop that waits for its loads: it fetches the places two at a time.
template <typename Real, std::size_t kLanes>
struct QuadsAtTwo {
  const Real* quads;
  const std::uint32_t* places;

  HWY_INLINE const Real* operator()(std::size_t lane) const {
    if constexpr (kLanes == 1) return quads + *places;
    std::uint64_t two = 0;
    std::memcpy(&two, places + lane / 2 * 2, sizeof two);
    return quads + (lane % 2 == 0 ? two & 0xFFFFFFFF : two >> 32);
  }
};

/// The separations of one vector of pairs, from number `n` on.
template <typename Real>
HWY_INLINE Quads<QuadTag<Real>> separations(const Real* sites, const SitePairs& pairs,
                                            std::size_t n) {
  using At = QuadsAtTwo<Real, hn::MaxLanes(QuadTag<Real>())>;
  Quads<QuadTag<Real>> apart;
  apart.load_differences(At{sites, pairs.first + n}, At{sites, pairs.second + n});
  return apart;
}

/// A processor overlaps only so many operations. So a long chain of them runs faster as several
/// short loops, each over this many items, that hand on their results in the first cache.
inline constexpr std::size_t kStage = 256;

/// Copies those of `pairs` that are nearer than `cutoff` to `near`, and returns how many they are.
/// The loops that follow then have a real pair in every lane.
template <typename Real>
std::size_t sift_singles(const Real* sites, const SitePairs& pairs, double cutoff,
                         std::uint32_t* __restrict near_first,
                         std::uint32_t* __restrict near_second) {
  constexpr QuadTag<Real> kTag;
  constexpr std::size_t kStep = hn::MaxLanes(kTag);
  constexpr hn::CappedTag<std::uint32_t, kStep> kWords;
  // The margin covers the rounding of each pair's own cutoff.
  const auto cutoff2 = hn::Set(kTag, static_cast<Real>(cutoff * cutoff * (1 + 2e-6)));
  const SitePairs all = pairs;
  std::size_t count = 0;
  for (std::size_t begin = 0; begin < all.count; begin += kStage) {
    const std::size_t size = std::min(kStage, all.count - begin);
    HWY_ALIGN Real r2[kStage + kStep];
    for (std::size_t n = 0; n < size; n += kStep)
      hn::Store(separations(sites, all, begin + n).squared_length(), kTag, r2 + n);
    if (size < kStage) std::fill_n(r2 + size, kStep, kFarAway<Real>);
    for (std::size_t n = 0; n < size; n += kStep) {
      const Packer<kStep> packer(bits_of(kTag, hn::Lt(hn::Load(kTag, r2 + n), cutoff2)));
      packer.store(hn::LoadU(kWords, all.first + begin + n), near_first + count);
      packer.store(hn::LoadU(kWords, all.second + begin + n), near_second + count);
      count += packer.count();
    }
  }
  return count;
}

/// See SearchKernels::square_distances.
inline void square_distances(const double* sites, const SitePairs& pairs, double* squares) {
  constexpr QuadTag<double> kTag;
  const SitePairs all = pairs;
  for (std::size_t n = 0; n < all.count; n += hn::MaxLanes(kTag))
    hn::StoreU(separations(sites, all, n).squared_length(), kTag, squares + n);
}

/// Writes out the pairs that sites form with the particles of one cluster.
template <std::size_t kCluster>
class ClusterPairs {
  static constexpr hn::CappedTag<std::int32_t, kCluster> kTag{};

 public:
  HWY_INLINE ClusterPairs(std::size_t first_particle, std::uint32_t* first, std::uint32_t* second)
      : particle_(hn::Set(kTag, static_cast<std::int32_t>(first_particle))),
        first_(reinterpret_cast<std::int32_t*>(first)),
        second_(reinterpret_cast<std::int32_t*>(second)) {}

  /// For n below `count`, site number `site_of(n)` pairs with the lanes in `lanes_of(n)`.
  template <class SiteOf, class LanesOf>
  HWY_INLINE void add(std::size_t count, const SiteOf& site_of, const LanesOf& lanes_of) {
    static_assert(kQuad == 1 << 2);
    for (std::size_t begin = 0; begin < count; begin += kStage) {
      const std::size_t size = std::min(kStage, count - begin);
      std::uint16_t lanes[kStage];
      for (std::size_t n = 0; n < size; ++n) lanes[n] = lanes_of(begin + n);
      for (std::size_t n = 0; n < size; ++n) {
        const Packer<kCluster> packer(lanes[n]);
        const auto site = hn::Set(kTag, static_cast<std::int32_t>(kQuad * site_of(begin + n)));
        hn::StoreU(hn::ShiftLeft<2>(hn::Add(packer.lanes(), particle_)), kTag, first_ + count_);
        hn::StoreU(site, kTag, second_ + count_);
        count_ += packer.count();
      }
    }
  }

  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  hn::Vec<decltype(kTag)> particle_;
  std::int32_t* first_;
  std::int32_t* second_;
  std::size_t count_ = 0;
};

/// See SearchKernels::sift_row.
template <std::size_t kCluster>
std::size_t sift_row(const float* sites, const RowView& row, double cutoff,
                     std::uint32_t* __restrict near_first, std::uint32_t* __restrict near_second) {
  using Tag = hn::CappedTag<float, kCluster>;
  constexpr Tag kTag;
  hn::Vec<Tag> own[4];
  hn::LoadInterleaved4(kTag, sites + kQuad * row.first_particle, own[0], own[1], own[2], own[3]);
  const auto cutoff2 = hn::Set(kTag, static_cast<float>(cutoff * cutoff));
  const auto lanes_near = [&](std::size_t site) HWY_ATTR {
    auto distance2 = hn::Zero(kTag);
    for (int k = 0; k < 3; ++k) {
      const auto apart = hn::Sub(own[k], hn::Set(kTag, sites[kQuad * site + k]));
      distance2 = hn::MulAdd(apart, apart, distance2);
    }
    return bits_of(kTag, hn::Lt(distance2, cutoff2));
  };
  const auto [first_particle, particles, page, masked, listed] = row;
  const std::uint32_t all = first_bits(particles);
  const auto masked_site = [at = masked.data(), from = page](std::size_t n) {
    return from + at[n].site;
  };
  const auto listed_site = [at = listed.data(), from = page](std::size_t n) {
    return from + at[n];
  };
  ClusterPairs<kCluster> pairs(first_particle, near_first, near_second);
  pairs.add(masked.size(), masked_site, [&](std::size_t n) HWY_ATTR {
    return lanes_near(masked_site(n)) & row.masked[n].lanes & all;
  });
  pairs.add(listed.size(), listed_site,
            [&](std::size_t n) HWY_ATTR { return lanes_near(listed_site(n)) & all; });
  return pairs.count();
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
