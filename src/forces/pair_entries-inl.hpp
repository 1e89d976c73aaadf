// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_PAIR_ENTRIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_PAIR_ENTRIES_INL
#undef LOUP_PAIR_ENTRIES_INL
#else
#define LOUP_PAIR_ENTRIES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "forces/force_sums.hpp"
#include "forces/pair_table.hpp"
#include "neighbors/sites-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// The values of one pair in each lane, and the truncated potential that they give. Every pair loop
/// evaluates a potential through this.
template <class Potential, class D>
struct PairEntries {
  using Real = hn::TFromD<D>;
  using Vector = hn::Vec<D>;
  static constexpr D kTag{};

  static constexpr std::size_t kCutoff2 = 0;
  static constexpr std::size_t kCoefficients = 1;  // the potential's own
  static constexpr std::size_t kCutoffForce = kCoefficients + Potential::kCoefficients;
  static constexpr std::size_t kEnergyOffset = kCutoffForce + 1;
  static constexpr std::size_t kCount = kEnergyOffset + 1;
  static constexpr std::size_t kStride = divide_up(kCount, kQuad) * kQuad;  // in a table

  Vector entry[kStride];
  typename Potential::template Common<D> common{};

  HWY_INLINE PairEntries() {}  // NOLINT(modernize-use-equals-default): see Quads

  /// How many of the entries a loop reads.
  static constexpr std::size_t needed(bool shifts_force, bool with_energy) {
    return with_energy ? kCount : shifts_force ? kEnergyOffset : kCutoffForce;
  }

  /// Every lane gets the values of the main type.
  HWY_INLINE void start(const PairTable<Real>& table) {
    common.start(table);
    for (std::size_t k = 0; k < kStride; ++k) entry[k] = hn::Set(kTag, table.of_main[k]);
  }

  /// Loads the first `count` entries, from `address(lane)` for each lane.
  template <class Address>
  HWY_INLINE void look_up(const Address& address, std::size_t count) {
    for (std::size_t first = 0; first < kStride; first += kQuad) {
      const Vector zero = hn::Zero(kTag);
      Quads<D> quads(zero, zero, zero, zero);
      if (first < count) quads.load([&](std::size_t lane) { return address(lane) + first; });
      for (std::size_t k = 0; k < kQuad; ++k) entry[first + k] = quads.v[k];
    }
  }

  /// From epsilon, sigma and the cutoff. Without `with_ends` the potential is not shifted.
  HWY_INLINE void derive(const Vector (&values)[3], bool with_ends, bool shifts_force) {
    entry[kCutoff2] = hn::Mul(values[2], values[2]);
    Potential::coefficients(kTag, values[0], values[1], values[2], entry + kCoefficients);
    entry[kCutoffForce] = entry[kEnergyOffset] = hn::Zero(kTag);
    if (!with_ends) return;
    Vector force_over_r, energy;
    Potential::template evaluate<PairSource::kRule, true>(
        kTag, common, entry[kCutoff2], hn::Eq(values[2], values[2]), entry + kCoefficients,
        force_over_r, energy);
    if (shifts_force) entry[kCutoffForce] = hn::Mul(force_over_r, values[2]);
    entry[kEnergyOffset] = hn::NegMulSub(entry[kCutoffForce], values[2], energy);
  }

  struct Value {
    Vector force_over_r;  // both are zero beyond the cutoff
    Vector energy;
  };

  /// The force has the same bits with and without the energy.
  template <PairSource kSource, bool kEnergy>
  [[nodiscard]] HWY_INLINE Value at(Vector r2, bool shifts_force) const {
    const auto within = hn::Lt(r2, entry[kCutoff2]);
    Vector force_over_r, energy;
    Potential::template evaluate<kSource, kEnergy>(kTag, common, r2, within, entry + kCoefficients,
                                                   force_over_r, energy);
    Vector shift = entry[kEnergyOffset];
    if (shifts_force) {
      // A potential that has divided 1 by r2 in just this way shares the division.
      const Vector over_r2 = hn::IfThenElseZero(within, hn::Div(hn::Set(kTag, 1), r2));
      const Vector rise = hn::Mul(entry[kCutoffForce], hn::Sqrt(r2));
      force_over_r = hn::NegMulAdd(rise, over_r2, force_over_r);
      shift = hn::Add(shift, rise);
    }
    return {force_over_r, hn::IfThenElseZero(within, hn::Add(energy, shift))};
  }
};

/// Divides `r2` by the square of the mean of the diameters `a` and `b`, which are as PairSpace
/// holds them. Returns the factor, which the force over r needs too.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V shrink_by_diameters(D d, const DiameterMixing& mixing, V a, V b, V& r2) {
  using Real = hn::TFromD<D>;
  V mean = hn::Mul(a, b);
  if (!mixing.is_geometric) {
    const V slope = hn::Set(d, static_cast<Real>(mixing.nonadditivity / 2));
    mean = hn::Mul(hn::Add(a, b), hn::NegMulAdd(slope, hn::Abs(hn::Sub(a, b)), hn::Set(d, 0.5)));
  }
  const V shrink = hn::Div(hn::Set(d, 1), hn::Mul(mean, mean));
  r2 = hn::Min(hn::Mul(r2, shrink), hn::Set(d, kFarAway<Real>));
  return shrink;
}

/// A mixing rule with one side of each pair filled in. Each mean is then a factor times the other
/// side's part, plus a term, whether it is geometric or arithmetic.
template <class D>
struct HalfMixed {
  using Vector = hn::Vec<D>;

  Vector factor[3], term[3];

  HWY_INLINE HalfMixed() {}  // NOLINT(modernize-use-equals-default): see Quads

  HWY_INLINE void start(const Quads<D>& parts, const std::array<bool, 3>& is_geometric) {
    for (std::size_t k = 0; k < 3; ++k) {
      factor[k] = is_geometric[k] ? parts.v[k] : hn::Set(D(), 1);
      term[k] = is_geometric[k] ? hn::Zero(D()) : parts.v[k];
    }
  }
  [[nodiscard]] HWY_INLINE Vector mean(std::size_t k, Vector part) const {
    return hn::MulAdd(factor[k], part, term[k]);
  }
};

/// The energy and the least distance of some pairs, lane by lane.
template <class D>
struct LaneMeasures {
  using Real = hn::TFromD<D>;
  static constexpr D kTag{};
  /// With a long cutoff, the small energies of far pairs would be lost to rounding in a float sum
  /// that already holds the near ones. So a sum is handed over after at most this many vectors.
  static constexpr std::size_t kLongestSum = 256;

  hn::Vec<D> energy, least_r2;

  HWY_INLINE LaneMeasures() { clear(); }

  HWY_INLINE void clear() {
    energy = hn::Zero(kTag);
    least_r2 = hn::Set(kTag, kFarAway<Real>);
  }
  HWY_INLINE void add(hn::Vec<D> pair_energy, hn::Vec<D> r2) {
    energy = hn::Add(energy, pair_energy);
    least_r2 = hn::Min(least_r2, r2);
  }
  HWY_INLINE void hand_over(const PairTable<Real>& table, PairMeasures& measures) {
    measures.sums.energy += table.energy_unit * hn::GetLane(hn::SumOfLanes(kTag, energy));
    const double least = std::sqrt(hn::GetLane(hn::MinOfLanes(kTag, least_r2)));
    measures.least_distance = std::min(measures.least_distance, least * table.length_unit);
    clear();
  }
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
