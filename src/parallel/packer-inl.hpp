// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_PACKER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_PACKER_INL
#undef LOUP_PACKER_INL
#else
#define LOUP_PACKER_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Stores the chosen 32-bit lanes of vectors side by side, and may overwrite a whole vector.
/// It stands in for Highway's Compress, whose table GCC copies to the stack on every call in
/// Highway 1.0.3, which makes the search four times slower.
class Packer {
  static constexpr hn::ScalableTag<std::int32_t> kInts{};
  static constexpr std::size_t kLanes = hn::MaxLanes(kInts);
  static constexpr bool kByTable = kLanes == 4 || kLanes == 8;

 public:
  template <class Mask>
  HWY_INLINE explicit Packer(Mask chosen) : chosen_(hn::RebindMask(kInts, chosen)) {}

  [[nodiscard]] HWY_INLINE std::size_t count() const { return hn::CountTrue(kInts, chosen_); }

  template <class Vector, typename T>
  HWY_INLINE void store(Vector values, T* to) const {
    constexpr hn::ScalableTag<T> kTag;
    if constexpr (kByTable) {
      std::uint8_t bits[8];
      hn::StoreMaskBits(kInts, chosen_, bits);
      const auto lanes = hn::IndicesFromVec(kTag, hn::Load(kInts, kOrders[bits[0]].data()));
      hn::StoreU(hn::TableLookupLanes(values, lanes), kTag, to);
    } else {
      hn::StoreU(hn::Compress(values, hn::RebindMask(kTag, chosen_)), kTag, to);
    }
  }

 private:
  using Orders = std::array<std::array<std::int32_t, 8>, 256>;

  /// For each mask, its lanes in rising order.
  alignas(64) static constexpr Orders kOrders = [] {
    Orders orders{};
    for (std::size_t mask = 0; mask < orders.size(); ++mask) {
      for (std::int32_t lane = 0, next = 0; lane < 8; ++lane) {
        if ((mask >> lane & 1) != 0) orders[mask][next++] = lane;
      }
    }
    return orders;
  }();

  hn::Mask<decltype(kInts)> chosen_;
};

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
