// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_GHOSTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_GHOSTS_INL
#undef LOUP_GHOSTS_INL
#else
#define LOUP_GHOSTS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "neighbors/search.hpp"
#include "parallel/packer-inl.hpp"

// The first part of a search: which particles of other blocks a block needs to see.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<std::int32_t> kInts;
inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

HWY_INLINE Floats splat(double value) { return hn::Set(kFloats, static_cast<float>(value)); }
HWY_INLINE Packer<kLanes> pack(hn::Mask<decltype(kFloats)> chosen) {
  return Packer<kLanes>(bits_of(kFloats, chosen));
}

/// How far `values` lie outside an interval.
HWY_INLINE Floats gap(Floats values, Floats middle, Floats half_width) {
  return hn::Max(hn::Sub(hn::Abs(hn::Sub(values, middle)), half_width), hn::Zero(kFloats));
}

struct Interval {
  float low;
  float high;

  [[nodiscard]] float middle() const { return (high + low) / 2; }
  [[nodiscard]] float half_width() const { return (high - low) / 2; }
};

/// It reads up to a vector beyond the values.
HWY_INLINE Interval bounds(const float* values, std::size_t count) {
  const Floats first = hn::Set(kFloats, values[0]);
  Floats low = first, high = first;
  for (std::size_t k = 0; k < count; k += kLanes) {
    const Floats next = hn::IfThenElse(hn::FirstN(kFloats, std::min(count - k, kLanes)),
                                       hn::LoadU(kFloats, values + k), first);
    low = hn::Min(low, next);
    high = hn::Max(high, next);
  }
  return {hn::GetLane(hn::MinOfLanes(kFloats, low)), hn::GetLane(hn::MaxOfLanes(kFloats, high))};
}

/// A range, widened by more than floats relative to the block's centre can be wrong.
inline float safe_range(const Block& block, double range) {
  return static_cast<float>(range + 1e-5 * (norm(block.half_extent) + range));
}

/// The space within `reach` of a box.
struct Zone {
  Vec3 middle;
  Vec3 half_width;
  double reach;

  [[nodiscard]] bool touches(const Vec3& centre, const Vec3& half_extent) const {
    Vec3 apart;
    for (int k = 0; k < 3; ++k)
      apart[k] = std::max(0.0, std::abs(centre[k] - middle[k]) - half_width[k] - half_extent[k]);
    return dot(apart, apart) <= reach * reach;
  }
};

/// Appends those of the owner's particles from `begin` to `end` that lie in any of the zones.
/// `between` leads from the block's centre to the owner's. Returns the new number of ghosts.
template <bool kOneZone>
std::size_t take_ghosts(const Block& owner, std::size_t begin, std::size_t end, const Vec3& between,
                        std::span<const Zone> zones, std::size_t first_ghost, std::size_t count,
                        SearchSpace& space) {
  space.ghosts.grow(count + end - begin);
  std::int32_t* ghosts = space.ghosts.data();
  const float* from[3];
  float* to[3];
  Floats offset[3], middle[SizeClasses::kMost][3], half_width[SizeClasses::kMost][3];
  Floats reach2[SizeClasses::kMost];
  const std::size_t zone_count = kOneZone ? 1 : zones.size();
  for (int k = 0; k < 3; ++k) {
    space.places[k].grow(first_ghost + count + end - begin);
    from[k] = owner.reference[k].data();
    to[k] = space.places[k].data() + first_ghost;
    offset[k] = splat(between[k]);
    for (std::size_t z = 0; z < zone_count; ++z) {
      middle[z][k] = splat(zones[z].middle[k]);
      half_width[z][k] = splat(zones[z].half_width[k]);
      reach2[z] = splat(zones[z].reach * zones[z].reach);
    }
  }
  for (std::size_t p = begin; p < end; p += kLanes) {
    Floats place[3];
    for (int k = 0; k < 3; ++k) place[k] = hn::Add(hn::LoadU(kFloats, from[k] + p), offset[k]);
    std::uint32_t near = 0;
    for (std::size_t z = 0; z < zone_count; ++z) {
      Floats distance2 = hn::Zero(kFloats);
      for (int k = 0; k < 3; ++k) {
        const Floats outside = gap(place[k], middle[z][k], half_width[z][k]);
        distance2 = hn::MulAdd(outside, outside, distance2);
      }
      near |= bits_of(kFloats, hn::Le(distance2, reach2[z]));
    }
    if (near == 0) continue;
    const Packer<kLanes> packer(near & first_bits(end - p));
    hn::StoreU(hn::Add(packer.lanes(), hn::Set(kInts, static_cast<std::int32_t>(p))), kInts,
               ghosts + count);
    for (int k = 0; k < 3; ++k) packer.store(place[k], to[k] + count);
    count += packer.count();
  }
  return count;
}

/// See SearchKernels::select_ghosts.
inline void select_ghosts(Block& block, const SearchRanges& ranges, SearchSpace& space) {
  const SizeClasses& classes = ranges.classes;
  for (int k = 0; k < 3; ++k) {
    space.places[k].grow(block.first_ghost);
    float* padding = std::copy_n(block.reference[k].data(), block.size(), space.places[k].data());
    std::fill_n(padding, block.first_ghost - block.size(), 0);
  }
  // Each class of the block reaches out from the box around its own particles.
  const SizeClasses::Bounds own = classes.bounds_in(block);
  std::array<Zone, SizeClasses::kMost> boxes{{{{}, block.half_extent}}};
  for (std::size_t a = 0; a < classes.count && classes.count > 1; ++a) {
    for (int k = 0; k < 3 && own[a] < own[a + 1]; ++k) {
      const Interval along = bounds(block.reference[k].data() + own[a], own[a + 1] - own[a]);
      boxes[a].middle[k] = along.middle();
      boxes[a].half_width[k] = along.half_width();
    }
  }
  std::size_t count = 0;
  space.site_class.clear();
  const auto note_class = [&](std::size_t end, std::size_t c) {
    if (classes.count > 1) space.site_class.resize(end, static_cast<std::uint8_t>(c));
  };
  for (std::size_t a = 0; a < classes.count; ++a) note_class(own[a + 1], a);
  note_class(block.first_ghost, 0);
  for (GhostRun& run : block.ghost_runs) {
    const Block& owner = *run.owner;
    const Vec3 between = owner.centre + run.shift - block.centre;
    const SizeClasses::Bounds theirs = classes.bounds_in(owner);
    run.begin = count;
    for (std::size_t b = 0; b < classes.count; ++b) {
      std::array<Zone, SizeClasses::kMost> zones;
      std::size_t zone_count = 0;
      for (std::size_t a = 0; a < classes.count && theirs[b] < theirs[b + 1]; ++a) {
        if (own[a] == own[a + 1] || classes.cutoffs[a][b] == 0) continue;
        Zone& zone = zones[zone_count] = boxes[a];
        zone.reach = safe_range(block, ranges.between(a, b).range());
        if (zone.touches(between, owner.half_extent)) ++zone_count;
      }
      if (zone_count == 0) continue;
      count = (zone_count == 1 ? take_ghosts<true>
                               : take_ghosts<false>)(owner, theirs[b], theirs[b + 1], between,
                                                     {zones.data(), zone_count}, block.first_ghost,
                                                     count, space);
      note_class(block.first_ghost + count, b);
    }
    run.end = count;
  }
  std::erase_if(block.ghost_runs, [](const GhostRun& run) { return run.begin == run.end; });
  block.ghosts.reset(count);
  std::copy_n(space.ghosts.data(), count, block.ghosts.data());
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
