// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_FITTED_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_FITTED_INL
#undef LOUP_FITTED_INL
#else
#define LOUP_FITTED_INL
#endif

#include <hwy/highway.h>

#include <bit>
#include <limits>

#include "forces/pair_fit.hpp"
#include "forces/pair_table.hpp"
#include "parallel/quads-inl.hpp"

// The potentials that the pair loops see for a PairFit. Their parts are those of LennardJones.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// Each lane loads the polynomial of its own piece, so it serves any number of shapes.
struct FittedInMemory {
  /// The factor that turns r^2 into s, epsilon, and the bits of the number of the first piece.
  static constexpr std::size_t kCoefficients = 3;
  static constexpr bool kCanMix = false;

  template <class D>
  struct Common {
    const PairFit<hn::TFromD<D>>* fit;

    HWY_INLINE void start(const PairTable<hn::TFromD<D>>& table) { fit = table.fit.get(); }
  };

  template <PairSource kSource, bool kEnergy, class D, class V = hn::Vec<D>>
  static HWY_INLINE void evaluate(D d, const Common<D>& common, V r2, hn::Mask<D> within,
                                  const V* c, V& force_over_r, V& energy) {
    look_up<kEnergy>(d, *common.fit, hn::Mul(r2, c[0]), within, c[2], force_over_r, energy);
    scale<kEnergy, D>(within, c, force_over_r, energy);
  }

  /// From the shape's values to the pair's.
  template <bool kEnergy, class D, class V = hn::Vec<D>>
  static HWY_INLINE void scale(hn::Mask<D> within, const V* c, V& force_over_r, V& energy) {
    force_over_r = hn::IfThenElseZero(within, hn::Mul(force_over_r, hn::Mul(c[0], c[1])));
    energy = kEnergy ? hn::IfThenElseZero(within, hn::Mul(energy, c[1])) : hn::Zero(D());
  }

  /// The results are right in the `wanted` lanes.
  template <bool kEnergy, class D, class V = hn::Vec<D>, typename Real = hn::TFromD<D>>
  static HWY_INLINE void look_up(D d, const PairFit<Real>& fit, V s, hn::Mask<D> wanted,
                                 V first_piece, V& force, V& energy) {
    using Bits = typename PairFit<Real>::Bits;
    constexpr hn::RebindToUnsigned<D> kBits;
    constexpr std::size_t kLanes = hn::MaxLanes(D());
    constexpr Real kBelowOne = 1 - std::numeric_limits<Real>::epsilon() / 2;
    const V inside = hn::Max(hn::Min(s, hn::Set(d, kBelowOne)), hn::Set(d, fit.least));
    const auto start = hn::And(hn::BitCast(kBits, inside), hn::Set(kBits, ~Bits{0} << fit.shift));
    const auto piece =
        hn::ShiftRightSame(hn::Sub(start, hn::BitCast(kBits, hn::Set(d, fit.least))), fit.shift);
    HWY_ALIGN Bits places[kLanes];
    hn::Store(hn::ShiftLeft<std::countr_zero(PairFit<Real>::kTerms)>(
                  hn::Add(piece, hn::BitCast(kBits, first_piece))),
              kBits, places);
    const V rest = hn::Sub(inside, hn::BitCast(d, start));
    force = polynomial<D>(fit.force.data(), places, rest);
    energy = kEnergy ? polynomial<D>(fit.energy.data(), places, rest) : hn::Zero(d);
    if (HWY_LIKELY(hn::AllFalse(d, hn::And(wanted, hn::IsNaN(force))))) return;

    HWY_ALIGN Real squares[kLanes], forces[kLanes], energies[kLanes];
    hn::Store(s, d, squares);
    hn::Store(hn::BitCast(kBits, first_piece), kBits, places);
    hn::Store(hn::IfThenElseZero(wanted, force), d, forces);
    hn::Store(energy, d, energies);
    fit.fill_gaps(squares, places, forces, energies);
    force = hn::Load(d, forces);
    energy = hn::Load(d, energies);
  }

 private:
  template <class D, typename Real, typename Bits, class V = hn::Vec<D>>
  static HWY_INLINE V polynomial(const Real* pieces, const Bits* places, V t) {
    const V t2 = hn::Mul(t, t);
    const auto cubic = [&](const Real* first) HWY_ATTR {
      Quads<D> c;
      c.load([&](std::size_t lane) { return first + places[lane]; });
      return hn::MulAdd(hn::MulAdd(c.v[3], t, c.v[2]), t2, hn::MulAdd(c.v[1], t, c.v[0]));
    };
    if constexpr (PairFit<Real>::kTerms == 4) return cubic(pieces);
    return hn::MulAdd(cubic(pieces + 4), hn::Mul(t2, t2), cubic(pieces));
  }
};

/// For one shape that has a RegisterFit. A pair outside that takes the other fit.
struct FittedInRegisters {
  static constexpr std::size_t kCoefficients = FittedInMemory::kCoefficients;
  static constexpr bool kCanMix = false;

  template <class D>
  using Common = FittedInMemory::Common<D>;

  template <PairSource kSource, bool kEnergy, class D, class V = hn::Vec<D>>
  static HWY_INLINE void evaluate(D d, const Common<D>& common, V r2, hn::Mask<D> within,
                                  const V* c, V& force_over_r, V& energy) {
    constexpr hn::RebindToSigned<D> kWhole;
    const RegisterFit& fit = common.fit->in_registers;
    const V shifted = hn::MulAdd(r2, c[0], hn::Set(d, fit.offset));
    const V x = hn::Div(hn::Set(d, fit.numerator), shifted);
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    const V rounder = hn::Set(d, 0x1p23F);
    const V nearest = hn::Add(x, rounder);
    const V t = hn::Sub(x, hn::Sub(nearest, rounder));
    const auto piece = hn::IndicesFromVec(
        d, hn::And(hn::BitCast(kWhole, nearest), hn::Set(kWhole, hn::MaxLanes(D()) - 1)));
    const auto polynomial = [&](const RegisterFit::Coefficients& terms) HWY_ATTR {
      const auto pair = [&](std::size_t k) HWY_ATTR {
        return hn::MulAdd(hn::TableLookupLanes(hn::Load(d, terms[k + 1].data()), piece), t,
                          hn::TableLookupLanes(hn::Load(d, terms[k].data()), piece));
      };
      const V t2 = hn::Mul(t, t);
      V high = pair(4);
      if (fit.terms > RegisterFit::kFewTerms) high = hn::MulAdd(pair(6), t2, high);
      return hn::MulAdd(hn::MulAdd(high, t2, pair(2)), t2, pair(0));
    };
    force_over_r = polynomial(fit.force);
    energy = kEnergy ? polynomial(fit.energy) : hn::Zero(d);
    auto is_outside = hn::Lt(shifted, hn::Set(d, fit.least));
    if (fit.has_shell) is_outside = hn::Or(is_outside, hn::Gt(shifted, hn::Set(d, fit.most)));
    is_outside = hn::And(is_outside, within);
    if (HWY_UNLIKELY(!hn::AllFalse(d, is_outside))) {
      HWY_ALIGN float values[3][hn::MaxLanes(D())];
      hn::Store(hn::IfThenElse(is_outside, hn::Mul(r2, c[0]), hn::Set(d, 2)), d, values[0]);
      look_up_outside<D>(*common.fit, values);
      force_over_r = hn::IfThenElse(is_outside, hn::Load(d, values[1]), force_over_r);
      energy = hn::IfThenElse(is_outside, hn::Load(d, values[2]), energy);
    }
    FittedInMemory::scale<kEnergy, D>(within, c, force_over_r, energy);
  }

 private:
  /// Takes s in the first row of `values`, or 2 in a lane that needs nothing, and fills in the
  /// force and the energy.
  template <class D>
  [[gnu::cold]] static HWY_NOINLINE void look_up_outside(const PairFit<float>& fit,
                                                         float (&values)[3][hn::MaxLanes(D())]) {
    constexpr D kTag;
    const auto s = hn::Load(kTag, values[0]);
    hn::Vec<D> force, energy;
    FittedInMemory::look_up<true>(kTag, fit, s, hn::Lt(s, hn::Set(kTag, 2)), hn::Zero(kTag), force,
                                  energy);
    hn::Store(force, kTag, values[1]);
    hn::Store(energy, kTag, values[2]);
  }
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
