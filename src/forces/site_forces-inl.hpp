// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_SITE_FORCES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_SITE_FORCES_INL
#undef LOUP_SITE_FORCES_INL
#else
#define LOUP_SITE_FORCES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <span>

#include "neighbors/sites-inl.hpp"

// What becomes of the forces on the sites after the pair loops. Each site has a quad.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

/// Adds the 128-bit pieces of a vector.
template <class D>
HWY_INLINE auto add_pieces(D /*tag*/, hn::Vec<D> vector) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(vector) > 16) {
    constexpr hn::Half<D> kHalf;
    return add_pieces(kHalf, hn::Add(hn::LowerHalf(kHalf, vector), hn::UpperHalf(kHalf, vector)));
  } else
#endif
    return vector;
}

/// Each of `count` sites has three vectors. This writes the sums of their lanes to the site's quad,
/// or with kAdd adds them, and clears the vectors. It may take one site more.
template <bool kAdd, std::size_t kLanes, typename Real>
HWY_INLINE void sum_and_clear(Real* vectors, std::size_t count, Real* quads) {
  constexpr hn::CappedTag<Real, kLanes> kTag;
  constexpr hn::CappedTag<Real, 16 / sizeof(Real)> kPiece;
  constexpr std::size_t kAtOnce = hn::MaxLanes(kPiece);
  // Where a vector is two quads wide, two sites share the transposition, one in each half.
  constexpr std::size_t kSites = kAtOnce == kQuad && kLanes == 2 * kQuad ? 2 : 1;
  using Vector = hn::Vec<decltype(kTag)>;
  const auto take = [&](std::size_t k) HWY_ATTR {
    const Vector vector = hn::Load(kTag, vectors + k * kLanes);
    hn::Store(hn::Zero(kTag), kTag, vectors + k * kLanes);
    return vector;
  };
  for (const Real* end = quads + kQuad * count; quads < end; quads += kSites * kQuad) {
    Vector all[kQuad]{take(0), take(1), take(2), hn::Zero(kTag)};
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kSites == 2) {
      for (std::size_t k = 0; k < 3; ++k) {
        const Vector next = take(3 + k);
        all[k] = hn::Add(hn::ConcatUpperLower(kTag, next, all[k]),
                         hn::ConcatLowerUpper(kTag, next, all[k]));
      }
    }
#endif
    vectors += kSites * 3 * kLanes;
    for (std::size_t first = 0; first < kQuad; first += kAtOnce) {
      Vector* rows = all + first;
#if HWY_TARGET != HWY_SCALAR
      // A transposition that adds as it goes.
      for (std::size_t half = kAtOnce / 2; half > 0; half /= 2) {
        for (std::size_t k = 0; k < half; ++k) {
          rows[k] = hn::Add(hn::InterleaveLower(kTag, rows[k], rows[k + half]),
                            hn::InterleaveUpper(kTag, rows[k], rows[k + half]));
        }
      }
#endif
      const auto put = [&](auto tag, auto sum) HWY_ATTR {
        hn::Store(kAdd ? hn::Add(sum, hn::Load(tag, quads + first)) : sum, tag, quads + first);
      };
      kSites == 2 ? put(kTag, rows[0]) : put(kPiece, add_pieces(kTag, rows[0]));
    }
  }
}

/// Up to four numbers of a quad as doubles.
template <class Doubles, typename Real>
HWY_INLINE hn::Vec<Doubles> load_doubles(Doubles tag, const Real* from) {
  if constexpr (std::is_same_v<Real, double>) {
    return hn::LoadU(tag, from);
  } else {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<Real, Doubles>(), from));
  }
}

/// The sum of position times force over a block's sites. Each pair's force is on both of its sites,
/// so this is the virial of the block's pairs, and no pair loop needs to know of it.
template <typename Real>
Tensor virial_of_sites(const Real* sites, const Real* forces, std::size_t count) {
  using Tag = QuadTag<Real>;
  constexpr Tag kTag;
  constexpr std::size_t kLanes = hn::MaxLanes(kTag);
  // The products nearly cancel, so the sums in the precision of the forces are kept short.
  constexpr std::size_t kShortSum = 8 * kLanes;
  constexpr std::size_t kAxes[6][2]{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  Tensor virial{};
  std::size_t site = 0;
  while (site + kLanes <= count) {
    hn::Vec<Tag> sums[6];
    for (auto& sum : sums) sum = hn::Zero(kTag);
    for (const std::size_t end = std::min(site + kShortSum, count); site + kLanes <= end;
         site += kLanes) {
      Quads<Tag> place, force;
      place.load([&](std::size_t lane) { return sites + kQuad * (site + lane); });
      force.load([&](std::size_t lane) { return forces + kQuad * (site + lane); });
      for (std::size_t k = 0; k < 6; ++k)
        sums[k] = hn::MulAdd(place.v[kAxes[k][0]], force.v[kAxes[k][1]], sums[k]);
    }
    for (std::size_t k = 0; k < 6; ++k) virial[k] += hn::GetLane(hn::SumOfLanes(kTag, sums[k]));
  }
  for (; site < count; ++site) {
    for (std::size_t k = 0; k < 6; ++k)
      virial[k] += double{sites[kQuad * site + kAxes[k][0]]} * forces[kQuad * site + kAxes[k][1]];
  }
  return virial;
}

/// See PairKernel::add_to_owners.
template <typename Real>
void add_to_owners(const Real* on_ghosts, std::span<const std::uint32_t> owners, Real* on_own) {
  constexpr hn::CappedTag<Real, kQuad> kTag;
#pragma GCC unroll 4
  for (const std::size_t owner : owners) {
    for (std::size_t k = 0; k < kQuad; k += hn::MaxLanes(kTag)) {
      Real* to = on_own + kQuad * owner + k;
      hn::Store(hn::Add(hn::Load(kTag, to), hn::Load(kTag, on_ghosts + k)), kTag, to);
    }
    on_ghosts += kQuad;
  }
}

/// See PairKernel::unpack.
template <typename Real>
void unpack_quads(const Real* quads, double unit, std::span<Vec3> vectors) {
  constexpr hn::CappedTag<double, kQuad> kDoubles;
  const auto units = hn::Set(kDoubles, unit);
  double* to = vectors.data()->data();
  // Each store spills into the next vector, which is written after it. The last must not.
  const std::size_t count = vectors.size();
#pragma GCC unroll 4
  for (std::size_t n = 1; n < count; ++n, quads += kQuad, to += 3) {
    for (std::size_t k = 0; k < 3; k += hn::MaxLanes(kDoubles))
      hn::StoreU(hn::Mul(load_doubles(kDoubles, quads + k), units), kDoubles, to + k);
  }
  for (std::size_t k = 0; k < 3; ++k) to[k] = unit * quads[k];
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
