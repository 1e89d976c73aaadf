// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_LENNARD_JONES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_LENNARD_JONES_INL
#undef LOUP_LENNARD_JONES_INL
#else
#define LOUP_LENNARD_JONES_INL
#endif

#include <hwy/highway.h>

#include <cmath>

#include "forces/pair_table.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// u(r) = 4 epsilon ((sigma / r)^12 - (sigma / r)^6)
struct LennardJones {
  /// The pair loop measures energy in this many epsilon, which saves one type a multiplication.
  static constexpr double kEnergyUnit = 48;

  /// Whether coefficients() can follow a mixing rule within the loop.
  static constexpr bool kCanMix = true;

  /// What all pairs have in common.
  template <class D>
  struct Common {
    HWY_INLINE void start(const PairTable<hwy::HWY_NAMESPACE::TFromD<D>>& /*table*/) {}
  };

  /// A and B in force / r = A / r^14 - B / r^8.
  static constexpr std::size_t kCoefficients = 2;
  template <class D, class V = hwy::HWY_NAMESPACE::Vec<D>>
  static HWY_INLINE void coefficients(D d, V epsilon, V sigma, V /*cutoff*/, V* c) {
    namespace hn = hwy::HWY_NAMESPACE;
    const V s3 = hn::Mul(hn::Mul(sigma, sigma), sigma);
    const V s6 = hn::Mul(s3, s3);
    c[1] = hn::Mul(hn::Mul(hn::Set(d, kEnergyUnit / 2), epsilon), s6);
    c[0] = hn::Mul(hn::Add(s6, s6), c[1]);
  }

  /// A table holds a and b in force / r = q^4 (q^3 - b), where q = a / r^2. The division then
  /// brings in the one factor, which saves the loop a multiplication.
  static void tabulate(double* c) {
    c[0] = std::copysign(std::pow(std::abs(c[0]), 1.0 / 7), c[0]);
    c[1] = c[0] != 0 ? c[1] / std::pow(c[0], 4) : 0;
  }

  /// Both results must be zero in the lanes outside `within`. `c` holds the coefficients, which
  /// have passed through tabulate() unless they come from a rule. With one kind of pair, sigma is 1
  /// and epsilon is 1 / kEnergyUnit, which makes both A and a equal to 1.
  template <PairSource kSource, bool kEnergy, class D, class V = hwy::HWY_NAMESPACE::Vec<D>>
  static HWY_INLINE void evaluate(D d, const Common<D>& /*common*/, V r2,
                                  hwy::HWY_NAMESPACE::Mask<D> within, const V* c, V& force_over_r,
                                  V& energy) {
    namespace hn = hwy::HWY_NAMESPACE;
    constexpr bool kIsTable = kSource == PairSource::kTable;
    const V q = hn::IfThenElseZero(within, hn::Div(kIsTable ? c[0] : hn::Set(d, 1), r2));
    const V q2 = hn::Mul(q, q);
    const V q4 = hn::Mul(q2, q2);
    const V repulsion = kSource == PairSource::kRule ? hn::Mul(c[0], q) : q;
    force_over_r = hn::Mul(q4, hn::MulSub(repulsion, q2, c[1]));
    const V bracket = hn::MulSub(repulsion, q2, hn::Add(c[1], c[1]));
    const V twelfth = hn::Set(d, 1.0 / 12);
    energy = hn::Mul(hn::Mul(hn::Mul(q2, q), bracket), kIsTable ? hn::Mul(c[0], twelfth) : twelfth);
  }
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
