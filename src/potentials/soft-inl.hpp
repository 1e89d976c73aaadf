// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_SOFT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_SOFT_INL
#undef LOUP_SOFT_INL
#else
#define LOUP_SOFT_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <numbers>

#include "potentials/pair_model.hpp"
#include "potentials/pair_source.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// u(r) = epsilon (1 + cos(pi r / cutoff)). It stays finite, so it can push overlaps apart.
struct Soft {
  static constexpr double kEnergyUnit = 1;
  static constexpr bool kIsSoft = true;

  static PairValue at(const PairParameters& pair, double r) {
    const double wave = std::numbers::pi / pair.cutoff;
    return {pair.epsilon * (1 + std::cos(wave * r)), pair.epsilon * wave * std::sin(wave * r)};
  }

  static PairTail tail(const PairParameters& /*pair*/, int /*dimension*/) { return {}; }

  static constexpr std::size_t kCoefficients = 2;
  template <class D, class V = hwy::HWY_NAMESPACE::Vec<D>>
  static HWY_INLINE void coefficients(D d, V epsilon, V /*sigma*/, V cutoff, V* c) {
    namespace hn = hwy::HWY_NAMESPACE;
    c[0] = epsilon;
    c[1] = hn::Div(hn::Set(d, std::numbers::pi * std::numbers::pi), hn::Mul(cutoff, cutoff));
  }

  static void tabulate(double* /*c*/) {}

  /// The power series of cos(x) and sin(x) / x need only x^2, and are exact to rounding up to pi.
  template <PairSource kSource, class D, class V = hwy::HWY_NAMESPACE::Vec<D>>
  static HWY_INLINE void evaluate(D d, V r2, hwy::HWY_NAMESPACE::Mask<D> within, const V* c,
                                  V& force_over_r, V& energy) {
    namespace hn = hwy::HWY_NAMESPACE;
    using Real = hn::TFromD<D>;
    const V x2 = hn::IfThenElseZero(within, hn::Mul(c[1], r2));
    const V one = hn::Set(d, 1);
    V cosine = one;
    V sinc = one;
#pragma GCC unroll 16
    for (int n = sizeof(Real) == 4 ? 18 : 30; n > 0; n -= 2) {
      cosine = hn::NegMulAdd(hn::Mul(x2, hn::Set(d, Real{1} / (n * (n - 1)))), cosine, one);
      sinc = hn::NegMulAdd(hn::Mul(x2, hn::Set(d, Real{1} / (n * (n + 1)))), sinc, one);
    }
    const V height = hn::IfThenElseZero(within, c[0]);
    force_over_r = hn::Mul(hn::Mul(height, c[1]), sinc);
    energy = hn::MulAdd(height, cosine, height);
  }
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
