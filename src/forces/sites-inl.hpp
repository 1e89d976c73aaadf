// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_SITES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_SITES_INL
#undef LOUP_SITES_INL
#else
#define LOUP_SITES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstring>

#include "particles/block.hpp"

// Into and out of the pair loop's work space.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Beyond any cutoff, also as a squared distance, and its own square is still finite.
template <typename Real>
constexpr Real kFarAway = 1e18;

/// Writes four numbers for each site: its position from the block's centre, times `scale`, and
/// with kTypes the bits of its type. Subtracting in double is what keeps floats accurate.
template <bool kTypes, typename Real>
void load_sites(const Block& block, double scale, Real* sites) {
  constexpr hn::CappedTag<double, 4> kDoubles;
  constexpr std::size_t kStep = hn::MaxLanes(kDoubles);
  const auto copy = [&](const Block& owner, const Vec3& shift, Real* to, std::size_t count,
                        auto place_in_owner) HWY_ATTR {
    const Vec3 offset = shift - block.centre;
    const std::array<double, 4> padded{offset[0], offset[1], offset[2], 0};
    hn::Vec<decltype(kDoubles)> offsets[4 / kStep];
    for (std::size_t k = 0; k < 4; k += kStep) offsets[k / kStep] = hn::LoadU(kDoubles, &padded[k]);
    const auto scales = hn::Set(kDoubles, scale);
    const double* positions = owner.position[0].data();
    const std::int32_t* types = owner.type.data();
    for (std::size_t n = 0; n < count; ++n, to += 4) {
      const std::size_t p = place_in_owner(n);
      for (std::size_t k = 0; k < 4; k += kStep) {
        const auto from = hn::LoadU(kDoubles, positions + 3 * p + k);
        const auto place = hn::Mul(hn::Add(from, offsets[k / kStep]), scales);
        if constexpr (std::is_same_v<Real, double>) {
          hn::Store(place, kDoubles, to + k);
        } else {
          constexpr hn::Rebind<float, decltype(kDoubles)> kFloats;
          hn::Store(hn::DemoteTo(kFloats, place), kFloats, to + k);
        }
      }
      if constexpr (kTypes) {
        const hwy::MakeSigned<Real> type = types[p];
        std::memcpy(to + 3, &type, sizeof type);
      }
    }
  };
  copy(block, Vec3(), sites, block.size(), [](std::size_t n) { return n; });
  for (std::size_t padding = block.size(); padding < block.first_ghost; ++padding) {
    std::copy_n(std::array<Real, 4>{kFarAway<Real>, 0, 0, 0}.data(), 4, sites + 4 * padding);
  }
  for (const GhostRun& run : block.ghost_runs) {
    const std::uint32_t* ghosts = block.ghosts.data() + run.begin;
    copy(*run.owner, run.shift, sites + 4 * (block.first_ghost + run.begin), run.end - run.begin,
         [ghosts](std::size_t n) { return ghosts[n]; });
  }
}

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

/// Writes, or with kAdd adds, the sum of the lanes of each of `count` vectors, and clears them.
/// Both arrays need room for three more.
template <bool kAdd, std::size_t kLanes, typename Real>
void sum_and_clear(Real* vectors, std::size_t count, Real* sums) {
  constexpr hn::CappedTag<Real, kLanes> kTag;
  constexpr hn::CappedTag<Real, 16 / sizeof(Real)> kPiece;
  constexpr std::size_t kAtOnce = hn::MaxLanes(kPiece);
  using Vector = hn::Vec<decltype(kTag)>;
  for (std::size_t first = 0; first < count; first += kAtOnce) {
    Vector rows[kAtOnce];
    for (Vector& row : rows) {
      row = hn::Load(kTag, vectors);
      hn::Store(hn::Zero(kTag), kTag, vectors);
      vectors += hn::MaxLanes(kTag);
    }
#if HWY_TARGET != HWY_SCALAR
    // A transposition that adds as it goes.
    for (std::size_t half = kAtOnce / 2; half > 0; half /= 2) {
      for (std::size_t k = 0; k < half; ++k) {
        rows[k] = hn::Add(hn::InterleaveLower(kTag, rows[k], rows[k + half]),
                          hn::InterleaveUpper(kTag, rows[k], rows[k + half]));
      }
    }
#endif
    auto sum = add_pieces(kTag, rows[0]);
    if constexpr (kAdd) sum = hn::Add(sum, hn::LoadU(kPiece, sums + first));
    hn::StoreU(sum, kPiece, sums + first);
  }
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
