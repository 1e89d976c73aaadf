// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_PACKER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_PACKER_INL
#undef LOUP_PACKER_INL
#else
#define LOUP_PACKER_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each lane of a mask.
template <class D>
HWY_INLINE std::uint32_t bits_of(D tag, hn::Mask<D> mask) {
  std::uint8_t bytes[8]{};
  hn::StoreMaskBits(tag, mask, bytes);
  return hn::MaxLanes(D()) > 8 ? bytes[0] | bytes[1] << 8 : bytes[0];
}

/// The reverse of bits_of().
template <class D>
HWY_INLINE hn::Mask<D> mask_of(D tag, std::uint64_t bits) {
  return hn::LoadMaskBits(tag, std::bit_cast<std::array<std::uint8_t, 8>>(bits).data());
}

/// The bits of the first `count` lanes, of at most 16.
HWY_INLINE std::uint32_t first_bits(std::size_t count) {
  return (1U << (count < 16 ? count : 16)) - 1;
}

/// For each mask of 8 bits, its lanes in rising order.
alignas(64) inline constexpr auto kLanesOfMask = [] {
  std::array<std::array<std::int32_t, 8>, 256> orders{};
  for (std::size_t mask = 0; mask < orders.size(); ++mask) {
    for (std::int32_t lane = 0, next = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1) != 0) orders[mask][next++] = lane;
    }
  }
  return orders;
}();

/// Stores the chosen 32-bit lanes of vectors side by side, and may overwrite a whole vector.
/// It stands in for Highway's Compress, whose table GCC copies to the stack on every call in
/// Highway 1.0.3, which makes the search four times slower.
template <std::size_t kLanes>
class Packer {
  static constexpr hn::CappedTag<std::int32_t, kLanes> kInts{};

 public:
  HWY_INLINE explicit Packer(std::uint32_t chosen) : chosen_(chosen) {}

  [[nodiscard]] HWY_INLINE std::size_t count() const { return hwy::PopCount(chosen_); }

  /// The numbers of the chosen lanes, side by side. It needs no shuffle, unlike store().
  [[nodiscard]] HWY_INLINE auto lanes() const {
    if constexpr (kLanes <= 8) {
      return hn::Load(kInts, kLanesOfMask[chosen_].data());
    } else {
      return hn::Compress(hn::Iota(kInts, 0), mask_of(kInts, chosen_));
    }
  }

  template <class Vector, typename T>
  HWY_INLINE void store(Vector values, T* to) const {
    constexpr hn::CappedTag<T, kLanes> kTag;
    if constexpr (kLanes <= 8) {
      hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(kTag, lanes())), kTag, to);
    } else {
      hn::StoreU(hn::Compress(values, mask_of(kTag, chosen_)), kTag, to);
    }
  }

 private:
  std::size_t chosen_;
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
