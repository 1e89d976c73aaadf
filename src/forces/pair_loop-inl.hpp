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
#include <limits>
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
template <class Potential, typename Real, bool kMixture, bool kForceShift, bool kMeasure>
class PairLoop {
  using Table = PairTable<Real>;
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;
  using Int = hwy::MakeSigned<Real>;
  static constexpr Tag kTag{};
  static constexpr hn::RebindToSigned<Tag> kInts{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kTag);
  static constexpr std::size_t kEntries = kTableEntries<Potential, Real>;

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

    PairLoop loop;
    loop.lane_table_ = space.lane_table.data();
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
        loop.meet_masked(masked, row->masked);
        loop.meet_listed(listed, row->ends[bucket]);
        loop.finish_cluster(space.forces.data() + 3 * kLanes * first, table, measures);
        masked += row->masked;
        listed += row->ends.back();
      }
    }
    job.forces.reset(3 * block.sites());
    sum_and_clear(space.forces.data(), job.forces.size(), job.forces.data());
  }

 private:
  struct Separation {
    Vector x, y, z, r2;
  };

  HWY_INLINE void start_cluster(const Real* particles, const Table& table) {
    Vector type_bits;
    hn::LoadInterleaved4(kTag, particles, x_, y_, z_, type_bits);
    fx_ = fy_ = fz_ = hn::Zero(kTag);
    if constexpr (kMeasure) {
      for (Vector& sum : sums_) sum = hn::Zero(kTag);
      least_r2_ = hn::Set(kTag, std::numeric_limits<Real>::max());
    }
    if constexpr (kMixture) {
      const auto types = hn::BitCast(kInts, type_bits);
      const Real* from = table.values.data();
      for (std::size_t n = 0; n < table.types * kEntries; ++n, from += table.stride) {
        const Vector values =
            table.types <= kLanes
                ? hn::TableLookupLanes(hn::LoadU(kTag, from), hn::IndicesFromVec(kTag, types))
                : hn::GatherIndex(kTag, from, types);
        hn::Store(values, kTag, lane_table_ + n * kLanes);
      }
    }
  }

  HWY_INLINE void meet_masked(const PairList::Masked* masked, std::size_t count) {
    alignas(64) static constexpr Int kBits[16]{1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    for (const PairList::Masked* end = masked + count; masked < end; ++masked) {
      const auto acts = hn::TestBit(hn::Set(kInts, masked->lanes), hn::Load(kInts, kBits));
      Separation apart = separation(masked->site);
      apart.r2 =
          hn::IfThenElse(hn::RebindMask(kTag, acts), apart.r2, hn::Set(kTag, kFarAway<Real>));
      accumulate(masked->site, apart, force_over_r(masked->site, apart));
    }
  }

  /// Each site's separation is started one site early, which hides part of the long chain of
  /// dependent operations. An odd count runs one site more, which adds exact zeros.
  HWY_INLINE void meet_listed(const std::uint16_t* listed, std::size_t count) {
    Separation first = separation(listed[0]);
    for (const std::uint16_t* end = listed + count; listed < end; listed += 2) {
      const std::size_t site = listed[0];
      const std::size_t next = listed[1];
      Vector force = force_over_r(site, first);
      const Separation second = separation(next);
      accumulate(site, first, force);
      force = force_over_r(next, second);
      first = separation(listed[2]);
      accumulate(next, second, force);
    }
  }

  [[nodiscard]] HWY_INLINE Separation separation(std::size_t site) const {
    const Real* place = sites_ + 4 * site;
    const Vector x = hn::Sub(x_, hn::Set(kTag, place[0]));
    const Vector y = hn::Sub(y_, hn::Set(kTag, place[1]));
    const Vector z = hn::Sub(z_, hn::Set(kTag, place[2]));
    return {x, y, z, hn::MulAdd(z, z, hn::MulAdd(y, y, hn::Mul(x, x)))};
  }

  HWY_INLINE Vector force_over_r(std::size_t site, const Separation& apart) {
    Vector pair[kEntries];
    for (std::size_t entry = 0; entry < kEntries; ++entry) {
      if constexpr (kMixture) {
        Int type = 0;
        std::memcpy(&type, sites_ + 4 * site + 3, sizeof type);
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

  HWY_INLINE void accumulate(std::size_t site, const Separation& apart, Vector force) {
    const auto push = [&](Vector along, Vector& on_cluster, Real* on_site) HWY_ATTR {
      on_cluster = hn::MulAdd(force, along, on_cluster);
      hn::Store(hn::NegMulAdd(force, along, hn::Load(kTag, on_site)), kTag, on_site);
    };
    Real* on_site = site_forces_ + 3 * kLanes * site;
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

  /// Adds each particle's force to one lane of its own site.
  HWY_INLINE void finish_cluster(Real* forces, const Table& table, PairMeasures* measures) const {
    HWY_ALIGN Real own[3 * kLanes];
    hn::StoreInterleaved3(fx_, fy_, fz_, kTag, own);
    for (std::size_t n = 0; n < 3 * kLanes; ++n) forces[n * kLanes] += own[n];
    if constexpr (kMeasure) {
      const auto total = [&](int n) HWY_ATTR {
        return table.energy_unit * hn::GetLane(hn::SumOfLanes(kTag, sums_[n]));
      };
      measures->sums += {total(6), {total(0), total(1), total(2), total(3), total(4), total(5)}};
      const double least = std::sqrt(hn::GetLane(hn::MinOfLanes(kTag, least_r2_)));
      measures->least_distance = std::min(measures->least_distance, least * table.length_unit);
    }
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
