// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_PAIR_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_PAIR_LOOP_INL
#undef LOUP_PAIR_LOOP_INL
#else
#define LOUP_PAIR_LOOP_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "forces/pair_kernel.hpp"
#include "forces/sites-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

template <class Potential, typename Real>
constexpr std::size_t kTableEntries =
    PairTable<Real>::kCoefficients + std::tuple_size_v<decltype(Potential::coefficients({}))>;

/// The one pair loop. A vector holds the particles of one cluster, and meets one site at a time.
/// The site's force stays a whole vector wide until the block is done, so the loop has no
/// shuffle, gather or scatter. Forces have the same bits with and without kMeasure.
template <class Potential, typename Real, std::size_t kLanes, bool kMixture, bool kForceShift,
          bool kMeasure>
class PairLoop {
  using Table = PairTable<Real>;
  using Tag = hn::CappedTag<Real, kLanes>;
  using Vector = hn::Vec<Tag>;
  using Int = hwy::MakeSigned<Real>;
  static constexpr Tag kTag{};
  static constexpr hn::RebindToSigned<Tag> kInts{};
  static constexpr std::size_t kEntries = kTableEntries<Potential, Real>;
  static constexpr std::size_t kLongestSum = 256;

 public:
  static void run(const PairJob<Real>& job, PairMeasures* measures) {
    const Block& block = job.block;
    const Table& table = job.table;
    PairSpace<Real>& space = job.space;
    space.sites.grow(4 * block.sites());
    space.lane_table.grow(table.types * kEntries * kLanes);
    if (space.forces.size() < 3 * (block.sites() + 1) * kLanes) {
      space.forces.reset(3 * (block.sites() + 1) * kLanes);
      std::fill(space.forces.begin(), space.forces.end(), 0);
    }
    load_sites<kMixture>(block, 1 / table.length_unit, space.sites.data());

    job.forces.reset(3 * block.sites());
    Real* forces = job.forces.data();

    PairLoop loop;
    loop.lane_table_ = space.lane_table.data();
    loop.clear_sums();
    for (std::size_t entry = 0; entry < kEntries; ++entry) {
      loop.one_type_[entry] = hn::Set(kTag, table.values[entry * table.stride]);
    }
    const PairList::Row* row = block.list.rows.data();
    const PairList::Masked* masked = block.list.masked.data();
    const std::uint16_t* listed = block.list.sites.data();
    const auto per_length = static_cast<float>(job.range.buckets_per_length());
    const auto site_movement = static_cast<float>(job.site_movement);
    for (std::size_t page = 0; page < block.sites(); page += PairList::kPage) {
      loop.sites_ = space.sites.data() + 4 * page;
      loop.site_forces_ = space.forces.data() + 3 * kLanes * page;
      for (std::size_t first = 0; first < block.size(); first += kLanes, ++row) {
        const float closer = std::sqrt(block.cluster_moved2[first / kLanes]) + site_movement;
        const int bucket =
            std::min(static_cast<int>(closer * per_length) + 1, PairList::kBuckets - 1);
        loop.start_cluster(space.sites.data() + 4 * first, table);
        if (page > 0) hn::LoadInterleaved3(kTag, forces + 3 * first, loop.fx_, loop.fy_, loop.fz_);
        loop.meet(masked, row->masked);
        std::size_t met = 0;
        // With a long cutoff, the small energies of far pairs would be lost to rounding in a float
        // sum that already holds the near ones.
        for (; kMeasure && met + kLongestSum < row->ends[bucket]; met += kLongestSum) {
          loop.meet(listed + met, kLongestSum);
          loop.hand_over_sums(table, *measures);
        }
        loop.meet(listed + met, row->ends[bucket] - met);
        if constexpr (kMeasure) loop.hand_over_sums(table, *measures);
        hn::StoreInterleaved3(loop.fx_, loop.fy_, loop.fz_, kTag, forces + 3 * first);
        masked += row->masked;
        listed += row->ends.back();
      }
    }
    const std::size_t own = 3 * block.first_ghost;
    sum_and_clear<true, kLanes>(space.forces.data(), own, forces);
    sum_and_clear<false, kLanes>(space.forces.data() + own * kLanes, 3 * block.ghosts.size(),
                                 forces + own);
  }

 private:
  struct Separation {
    Vector x, y, z, r2;
    std::size_t site;
  };

  HWY_INLINE void start_cluster(const Real* particles, const Table& table) {
    Vector type_bits;
    hn::LoadInterleaved4(kTag, particles, x_, y_, z_, type_bits);
    fx_ = fy_ = fz_ = hn::Zero(kTag);

    if constexpr (kMixture) {
      const auto types = hn::BitCast(kInts, type_bits);
      const Real* const values = table.values.data();
      const std::size_t count = table.types, stride = table.stride;
      for (std::size_t type = 0; type < count; ++type) {
        for (std::size_t entry = 0; entry < kEntries; ++entry) {
          if (!uses(entry)) continue;
          const std::size_t n = type * kEntries + entry;
          const Real* from = values + n * stride;
          hn::Store(count <= kLanes ? hn::TableLookupLanes(hn::LoadU(kTag, from),
                                                           hn::IndicesFromVec(kTag, types))
                                    : hn::GatherIndex(kTag, from, types),
                    kTag, lane_table_ + n * kLanes);
        }
      }
    }
  }

  /// Whether this loop needs an entry of the table.
  static constexpr bool uses(std::size_t entry) {
    return (entry != Table::kEnergyOffset || kMeasure) &&
           (entry != Table::kCutoffForce || kForceShift);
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
  HWY_INLINE void separate(Separation& apart, std::size_t site) const {
    const Real* place = sites_ + 4 * site;
    apart.x = hn::Sub(x_, hn::Set(kTag, place[0]));
    apart.y = hn::Sub(y_, hn::Set(kTag, place[1]));
    apart.z = hn::Sub(z_, hn::Set(kTag, place[2]));
    apart.r2 =
        hn::MulAdd(apart.z, apart.z, hn::MulAdd(apart.y, apart.y, hn::Mul(apart.x, apart.x)));
    apart.site = site;
  }

  HWY_INLINE void separate(Separation& apart, PairList::Masked masked) const {
    alignas(64) static constexpr Int kBits[16]{1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    const auto acts = hn::TestBit(hn::Set(kInts, masked.lanes), hn::Load(kInts, kBits));
    separate(apart, masked.site);
    apart.r2 = hn::IfThenElse(hn::RebindMask(kTag, acts), apart.r2, hn::Set(kTag, kFarAway<Real>));
  }

  HWY_INLINE Vector force_over_r(const Separation& apart) {
    Vector pair[kEntries];
    for (std::size_t entry = 0; entry < kEntries; ++entry) {
      if (kMixture && uses(entry)) {
        Int type = 0;
        std::memcpy(&type, sites_ + 4 * apart.site + 3, sizeof type);
        pair[entry] = hn::Load(kTag, lane_table_ + (type * kEntries + entry) * kLanes);
      } else {
        pair[entry] = one_type_[entry];
      }
    }
    const auto within = hn::Lt(apart.r2, pair[Table::kCutoff2]);
    Vector force, energy;
    Potential::template evaluate<kMixture>(kTag, apart.r2, within, pair + Table::kCoefficients,
                                           force, energy);
    Vector energy_shift = pair[Table::kEnergyOffset];
    if constexpr (kForceShift) {
      const Vector r = hn::Sqrt(apart.r2);
      force = hn::Sub(force, hn::IfThenElseZero(within, hn::Div(pair[Table::kCutoffForce], r)));
      energy_shift = hn::MulAdd(pair[Table::kCutoffForce], r, energy_shift);
    }
    if constexpr (kMeasure) {
      sums_[6] = hn::Add(sums_[6], hn::IfThenElseZero(within, hn::Add(energy, energy_shift)));
      least_r2_ = hn::IfThenElse(within, hn::Min(least_r2_, apart.r2), least_r2_);
    }
    return force;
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
    if constexpr (kMeasure) {
      const Vector fx = hn::Mul(force, apart.x);
      const Vector fy = hn::Mul(force, apart.y);
      sums_[0] = hn::MulAdd(fx, apart.x, sums_[0]);
      sums_[1] = hn::MulAdd(fy, apart.y, sums_[1]);
      sums_[2] = hn::MulAdd(hn::Mul(force, apart.z), apart.z, sums_[2]);
      sums_[3] = hn::MulAdd(fx, apart.y, sums_[3]);
      sums_[4] = hn::MulAdd(fx, apart.z, sums_[4]);
      sums_[5] = hn::MulAdd(fy, apart.z, sums_[5]);
    }
  }

  HWY_INLINE void hand_over_sums(const Table& table, PairMeasures& measures) {
    const auto total = [&](int n) HWY_ATTR {
      return table.energy_unit * hn::GetLane(hn::SumOfLanes(kTag, sums_[n]));
    };
    measures.sums += {total(6), {total(0), total(1), total(2), total(3), total(4), total(5)}};
    const double least = std::sqrt(hn::GetLane(hn::MinOfLanes(kTag, least_r2_)));
    measures.least_distance = std::min(measures.least_distance, least * table.length_unit);
    clear_sums();
  }

  HWY_INLINE void clear_sums() {
    for (Vector& sum : sums_) sum = hn::Zero(kTag);
    least_r2_ = hn::Set(kTag, kFarAway<Real>);
  }

  const Real* sites_ = nullptr;  // of the current page
  Real* site_forces_ = nullptr;
  Real* lane_table_ = nullptr;
  Vector one_type_[kEntries];
  Vector x_, y_, z_;
  Vector fx_, fy_, fz_;
  Vector sums_[7];  // the virial, then the energy
  Vector least_r2_;
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
