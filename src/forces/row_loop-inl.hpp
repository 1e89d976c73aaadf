// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_ROW_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_ROW_LOOP_INL
#undef LOUP_ROW_LOOP_INL
#else
#define LOUP_ROW_LOOP_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <type_traits>

#include "forces/pair_entries-inl.hpp"
#include "forces/pair_kernel.hpp"
#include "forces/site_forces-inl.hpp"
#include "parallel/packer-inl.hpp"
#include "parallel/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// Zero in the given lanes, and far away in the others. The loop is short of arithmetic units but
/// not of loads, so this comes from a table if one is small enough.
template <typename Real, std::size_t kLanes>
HWY_INLINE auto far_away_outside(std::uint16_t lanes) {
  constexpr hn::CappedTag<Real, kLanes> kTag;
  if constexpr (kLanes <= 8) {
    alignas(64) static constexpr auto kTable = [] {
      std::array<Real, kLanes << kLanes> table{};
      for (std::size_t n = 0; n < table.size(); ++n)
        table[n] = (n / kLanes >> n % kLanes & 1) != 0 ? 0 : kFarAway<Real>;
      return table;
    }();
    return hn::Load(kTag, kTable.data() + kLanes * lanes);
  } else {
    return hn::IfThenZeroElse(mask_of(kTag, lanes), hn::Set(kTag, kFarAway<Real>));
  }
}

/// Whether a row loop shifts the force, and whether it uses diameters. A loop that asks the table
/// is a little slower, but saves compiling variants. The forces have the same bits either way.
enum class RowOptions { kNone, kForceShift, kAskForShift, kAsk };

/// The pair loop over the rows of a list. A vector holds the particles of one cluster, and meets
/// one site at a time. The site's force stays a whole vector wide until the block is done, so the
/// loop has no shuffle, gather or scatter.
template <class Potential, typename Real, std::size_t kLanes, PairSource kSource,
          RowOptions kOptions, bool kEnergy>
class RowLoop {
  using Tag = hn::CappedTag<Real, kLanes>;
  using Vector = hn::Vec<Tag>;
  using Entries = PairEntries<Potential, Tag>;
  static constexpr Tag kTag{};
  static constexpr std::size_t kNeeded = Entries::needed(kOptions != RowOptions::kNone, kEnergy);

 public:
  /// Leaves the forces on the particles in job.forces, and those on the ghosts in space.forces.
  static HWY_NOINLINE void run(const PairJob<Real>& job, PairMeasures& measures) {
    const Block& block = job.block;
    const PairList& list = block.list;
    const PairTable<Real>& table = job.table;
    PairSpace<Real>& space = job.space;
    if (kSource == PairSource::kTable)
      grow_with_zeros(space.lane_table, table.types * Entries::kCount * kLanes);

    RowLoop loop;
    loop.lane_table_ = space.lane_table.data();
    loop.of_types_ = table.of_types.data();
    loop.truncation_ = table.truncation;
    loop.one_kind_.start(table);
    if constexpr (kOptions == RowOptions::kAsk) loop.mixing_ = table.diameters;
    const PairList::Row* row = list.rows.data();
    const PairList::Masked* masked = list.masked.data();
    const std::uint16_t* listed = list.sites.data();
    const auto per_length = static_cast<float>(job.buckets_per_length);
    const auto site_movement = static_cast<float>(job.site_movement);
    const std::size_t particles = list.particles_in_rows;
    // Other cores may have read the forces on the ghosts. Each row claims some of those lines back.
    std::span<const Real> unclaimed(job.forces.data() + kQuad * block.first_ghost,
                                    job.forces.end());
    const std::size_t claimed_by_row = divide_up(unclaimed.size(), list.rows.size());
    for (std::size_t page = 0; page < block.sites(); page += PairList::kPage) {
      loop.sites_ = space.sites.data() + kQuad * page;
      loop.site_forces_ = space.forces.data() + 3 * kLanes * page;
      if (loop.has_diameters()) loop.site_diameters_ = space.diameters.data() + page;
      for (std::size_t first = 0; first < particles; first += kLanes, ++row) {
        const float closer = std::sqrt(block.cluster_moved2[first / kLanes]) + site_movement;
        const int bucket =
            std::min(static_cast<int>(closer * per_length) + 1, PairList::kBuckets - 1);
        Real* forces = job.forces.data() + kQuad * first;
        Vector unused;
        loop.start_cluster(space.sites.data() + kQuad * first, particles - first, table);
        loop.diameters_ =
            loop.has_diameters() ? hn::Load(kTag, space.diameters.data() + first) : hn::Zero(kTag);
        if (page > 0) hn::LoadInterleaved4(kTag, forces, loop.fx_, loop.fy_, loop.fz_, unused);
        loop.meet(masked, row->masked);
        std::size_t met = 0;
        constexpr std::size_t kLongest = LaneMeasures<Tag>::kLongestSum;
        for (; kEnergy && met + kLongest < row->ends[bucket]; met += kLongest) {
          loop.meet(listed + met, kLongest);
          loop.measures_.hand_over(table, measures);
        }
        loop.meet(listed + met, row->ends[bucket] - met);
        if constexpr (kEnergy) loop.measures_.hand_over(table, measures);
        hn::StoreInterleaved4(loop.fx_, loop.fy_, loop.fz_, hn::Zero(kTag), kTag, forces);
        // No later cluster lists this one's sites, so their sums are ready, and still in the cache.
        if (first - page < PairList::kPage)
          sum_and_clear<true, kLanes>(space.forces.data() + 3 * kLanes * first, kLanes, forces);
        const std::size_t claimed = std::min(claimed_by_row, unclaimed.size());
        prefetch_to_write(unclaimed.data(), claimed * sizeof(Real));
        unclaimed = unclaimed.subspan(claimed);
        masked += row->masked;
        listed += row->ends.back();
      }
    }
  }

 private:
  struct Separation {
    Vector x, y, z, r2;
    std::size_t site = 0;

    HWY_INLINE Separation() {}  // NOLINT(modernize-use-equals-default): see Quads
  };

  HWY_INLINE RowLoop() {}  // NOLINT(modernize-use-equals-default): see Quads

  [[nodiscard]] HWY_INLINE bool has_diameters() const {
    return kOptions == RowOptions::kAsk && mixing_.has_value();
  }

  /// Lanes from `count` on hold particles of another size class, or none.
  HWY_INLINE void start_cluster(const Real* particles, std::size_t count,
                                const PairTable<Real>& table) {
    Vector types;
    hn::LoadInterleaved4(kTag, particles, x_, y_, z_, types);
    if (count < kLanes)
      x_ = hn::IfThenElse(hn::FirstN(kTag, count), x_, hn::Set(kTag, kFarAway<Real>));
    fx_ = fy_ = fz_ = hn::Zero(kTag);

    if constexpr (kSource == PairSource::kTable) {
      const Real* of_lane[kLanes];
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        of_lane[lane] = table.of_pairs.data() +
                        type_of(particles + kQuad * lane) * table.types * Entries::kStride;
      }
      for (const std::size_t type : table.layout.main_used) {
        Entries entries;
        entries.look_up([&](std::size_t lane) { return of_lane[lane] + type * Entries::kStride; },
                        kNeeded);
        for (std::size_t k = 0; k < kNeeded; ++k)
          hn::Store(entries.entry[k], kTag, lane_table_ + (type * kNeeded + k) * kLanes);
      }
    } else if constexpr (kSource == PairSource::kRule) {
      Quads<Tag> parts;
      parts.load(
          [&](std::size_t lane) { return of_types_ + kQuad * type_of(particles + kQuad * lane); });
      mixed_.start(parts, table.layout.is_geometric);
    }
  }

  /// Each site's separation is started one site early, which hides part of the long chain of
  /// dependent operations. An odd count runs one site more, which adds exact zeros.
  template <class Entry>
  HWY_INLINE void meet(const Entry* entries, std::size_t count) {
    Separation first, second;
    separate(first, entries[0]);
    for (const Entry* end = entries + count; entries < end; entries += 2) {
      Vector force = force_over_r(first);
      separate(second, entries[1]);
      accumulate(first, force);
      force = force_over_r(second);
      separate(first, entries[2]);
      accumulate(second, force);
    }
  }

  /// It fills `apart` in place, because GCC would keep a returned one in memory too.
  template <class Entry>
  HWY_INLINE void separate(Separation& apart, Entry entry) const {
    constexpr bool kIsMasked = std::is_same_v<Entry, PairList::Masked>;
    if constexpr (kIsMasked) {
      apart.site = entry.site;
    } else {
      apart.site = entry;
    }
    const Real* place = sites_ + kQuad * apart.site;
    apart.x = hn::Sub(x_, hn::Set(kTag, place[0]));
    apart.y = hn::Sub(y_, hn::Set(kTag, place[1]));
    apart.z = hn::Sub(z_, hn::Set(kTag, place[2]));
    if constexpr (kIsMasked) {
      apart.r2 = hn::MulAdd(apart.x, apart.x, far_away_outside<Real, kLanes>(entry.lanes));
    } else {
      apart.r2 = hn::Mul(apart.x, apart.x);
    }
    apart.r2 = hn::MulAdd(apart.z, apart.z, hn::MulAdd(apart.y, apart.y, apart.r2));
  }

  HWY_INLINE Vector force_over_r(const Separation& apart) {
    const bool shifts_force = kOptions >= RowOptions::kAskForShift
                                  ? truncation_ == Truncation::kForceShift
                                  : kOptions == RowOptions::kForceShift;
    Entries entries = one_kind_;
    if constexpr (kSource == PairSource::kTable) {
      const Real* values = lane_table_ + type_of(sites_ + kQuad * apart.site) * kNeeded * kLanes;
      for (std::size_t k = 0; k < kNeeded; ++k)
        entries.entry[k] = hn::Load(kTag, values + k * kLanes);
    } else if constexpr (kSource == PairSource::kRule) {
      const Real* parts = of_types_ + kQuad * type_of(sites_ + kQuad * apart.site);
      Vector means[3];
      for (std::size_t k = 0; k < 3; ++k) means[k] = mixed_.mean(k, hn::Set(kTag, parts[k]));
      entries.derive(means, kEnergy ? truncation_ != Truncation::kCut : shifts_force, shifts_force);
    }
    Vector r2 = apart.r2, shrink = hn::Zero(kTag);
    if (has_diameters())
      shrink = shrink_by_diameters(kTag, *mixing_, diameters_,
                                   hn::Set(kTag, site_diameters_[apart.site]), r2);
    auto value = entries.template at<kSource, kEnergy>(r2, shifts_force);
    if (has_diameters()) value.force_over_r = hn::Mul(value.force_over_r, shrink);
    if constexpr (kEnergy) measures_.add(value.energy, apart.r2);
    return value.force_over_r;
  }

  HWY_INLINE void accumulate(const Separation& apart, Vector force) {
    const auto push = [&](Vector along, Vector& on_cluster, Real* on_site) HWY_ATTR {
      on_cluster = hn::MulAdd(force, along, on_cluster);
      hn::Store(hn::NegMulAdd(force, along, hn::Load(kTag, on_site)), kTag, on_site);
    };
    Real* on_site = site_forces_ + 3 * kLanes * apart.site;
    push(apart.x, fx_, on_site);
    push(apart.y, fy_, on_site + kLanes);
    push(apart.z, fz_, on_site + 2 * kLanes);
  }

  const Real* sites_ = nullptr;  // of the current page
  Real* site_forces_ = nullptr;
  Real* lane_table_ = nullptr;
  const Real* of_types_ = nullptr;
  Truncation truncation_ = Truncation::kCut;
  std::optional<DiameterMixing> mixing_;
  const Real* site_diameters_ = nullptr;
  Entries one_kind_;
  HalfMixed<Tag> mixed_;
  Vector x_, y_, z_, diameters_;
  Vector fx_, fy_, fz_;
  LaneMeasures<Tag> measures_;
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
