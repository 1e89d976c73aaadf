// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_QUADS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_QUADS_INL
#undef LOUP_QUADS_INL
#else
#define LOUP_QUADS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A quad is four numbers in a row in memory, such as x, y, z and the type of a site. This holds
/// one quad for each lane of a vector. It fetches and returns them with plain loads and stores and
/// a transposition, which on many CPUs is twice as fast as gather and scatter instructions.
///
/// `address(lane)` gives the place of that lane's quad.
template <class D>
struct Quads {
  using Real = hn::TFromD<D>;
  using Vector = hn::Vec<D>;
  static constexpr D kTag{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kTag);
  /// The numbers in 128 bits, within which shuffles are cheap.
  static constexpr std::size_t kPiece = std::min(16 / sizeof(Real), kLanes);

  Vector v[4];  // v[k] holds number k of each quad

  // On Arm, GCC gives a constructor that it writes itself the wrong target. So a class that holds
  // vectors has one of its own.
  HWY_INLINE Quads() {}  // NOLINT(modernize-use-equals-default)
  HWY_INLINE Quads(Vector a, Vector b, Vector c, Vector d) : v{a, b, c, d} {}

  template <class Address>
  HWY_INLINE void load(const Address& address) {
    for (std::size_t k = 0; k < 4; ++k) v[k] = pieces(kTag, k % kPiece, k - k % kPiece, address);
    transpose();
  }

  /// Loads each quad of `from` minus that of `to`.
  template <class From, class To>
  HWY_INLINE void load_differences(const From& from, const To& to) {
    for (std::size_t k = 0; k < 4; ++k) {
      v[k] = hn::Sub(pieces(kTag, k % kPiece, k - k % kPiece, from),
                     pieces(kTag, k % kPiece, k - k % kPiece, to));
    }
    transpose();
  }

  [[nodiscard]] HWY_INLINE Vector squared_length() const {
    return hn::MulAdd(v[2], v[2], hn::MulAdd(v[1], v[1], hn::Mul(v[0], v[0])));
  }

  /// Adds each lane's quad to that at `first`, and adds it to or subtracts it from that at
  /// `second`. Lanes may share an address. It leaves `v` in disorder.
  template <bool kSubtract, class First, class Second>
  HWY_INLINE void add_to_both(const First& first, const Second& second) {
    const auto add = [&](auto tag, auto part, std::size_t lane, std::size_t offset) HWY_ATTR {
      Real* const a = first(lane) + offset;
      Real* const b = second(lane) + offset;
      hn::StoreU(hn::Add(hn::LoadU(tag, a), part), tag, a);
      const auto before = hn::LoadU(tag, b);
      hn::StoreU(kSubtract ? hn::Sub(before, part) : hn::Add(before, part), tag, b);
    };
    transpose();
#if HWY_TARGET != HWY_SCALAR
    if constexpr (kPiece == 2 && kLanes == 4) {  // a whole quad fills a vector
      for (std::size_t k = 0; k < 2; ++k) {
        add(kTag, hn::ConcatLowerLower(kTag, v[2 + k], v[k]), k, 0);
        add(kTag, hn::ConcatUpperUpper(kTag, v[2 + k], v[k]), 2 + k, 0);
      }
      return;
    }
#endif
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) for_each_piece(kTag, v[k], k % kPiece, k - k % kPiece, add);
  }

 private:
  /// In each 128 bits, the piece at `offset` of one quad: that of `lane`, and then of every
  /// kPiece-th after it.
  template <class Tag, class Address>
  static HWY_INLINE hn::Vec<Tag> pieces(Tag tag, std::size_t lane, std::size_t offset,
                                        const Address& address) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (hn::MaxLanes(Tag()) > kPiece) {
      constexpr hn::Half<Tag> kHalf;
      return hn::Combine(tag, pieces(kHalf, lane + hn::MaxLanes(kHalf), offset, address),
                         pieces(kHalf, lane, offset, address));
    } else
#endif
      return hn::LoadU(tag, address(lane) + offset);
  }

  template <class Tag, class Visit>
  static HWY_INLINE void for_each_piece(Tag tag, hn::Vec<Tag> vector, std::size_t lane,
                                        std::size_t offset, const Visit& visit) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (hn::MaxLanes(Tag()) > kPiece) {
      constexpr hn::Half<Tag> kHalf;
      for_each_piece(kHalf, hn::LowerHalf(kHalf, vector), lane, offset, visit);
      for_each_piece(kHalf, hn::UpperHalf(kHalf, vector), lane + hn::MaxLanes(kHalf), offset,
                     visit);
    } else
#endif
      visit(tag, vector, lane, offset);
  }

  /// Transposes each square of kPiece by kPiece numbers.
  HWY_INLINE void transpose() {
#if HWY_TARGET != HWY_SCALAR
    constexpr std::size_t kApart = kPiece / 2;
    for (std::size_t round = 0; round < kApart; ++round) {
      const Vector before[4]{v[0], v[1], v[2], v[3]};
      for (std::size_t k = 0; k < 2; ++k) {
        const std::size_t from = kPiece == 4 ? k : 2 * k;
        v[2 * k] = hn::InterleaveLower(kTag, before[from], before[from + kApart]);
        v[2 * k + 1] = hn::InterleaveUpper(kTag, before[from], before[from + kApart]);
      }
    }
#endif
  }
};

/// Loops over quads wait for loads and stores, so vectors of more than 256 bits gain them nothing.
template <typename Real>
using QuadTag = hn::CappedTag<Real, 32 / sizeof(Real)>;

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
