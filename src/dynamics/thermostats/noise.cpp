#include "dynamics/thermostats/noise.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include "parallel/simd_config.hpp"
#include "particles/vector_loops.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/thermostats/noise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/philox-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Batch = Noise::Batch;

constexpr hn::ScalableTag<std::uint64_t> kSlots;
constexpr std::size_t kSlotCount = hn::MaxLanes(kSlots);
using Slots = hn::Vec<decltype(kSlots)>;
constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<std::int32_t> kInts;
constexpr hn::ScalableTag<std::uint32_t> kHalves;
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;

/// The words of Philox 4x32, each in the low half of a 64-bit lane, where a product needs no
/// shuffle. The high halves hold leftovers, which nothing reads. Two vectors go through the rounds
/// side by side, because one alone would wait for its own results.
struct Narrow {
  static constexpr std::array<std::uint32_t, 2> kMultipliers{0xD2511F53, 0xCD9E8D57};
  static constexpr std::array<std::uint32_t, 2> kKeySteps{0x9E3779B9, 0xBB67AE85};

  Slots a, b;

  HWY_INLINE Narrow operator^(const Narrow& other) const {
    return {hn::Xor(a, other.a), hn::Xor(b, other.b)};
  }
  static HWY_INLINE Narrow word(std::uint64_t number) {
    return {hn::Set(kSlots, number), hn::Set(kSlots, number)};
  }
  static HWY_INLINE std::array<Narrow, 2> multiply(const Narrow& words, std::uint32_t by) {
    const Narrow product{times(words.a, by), times(words.b, by)};
    return {product.high_halves(), product};
  }

#if HWY_TARGET == HWY_SCALAR
  static Slots times(Slots words, std::uint32_t by) {
    return hn::Set(kSlots, (hn::GetLane(words) & 0xFFFFFFFF) * by);
  }
  [[nodiscard]] Narrow high_halves() const {
    return {hn::ShiftRight<32>(a), hn::ShiftRight<32>(b)};
  }
  void store(std::uint32_t* to) const {
    to[0] = hn::GetLane(a);
    to[1] = hn::GetLane(b);
  }
#else
  static HWY_INLINE Slots times(Slots words, std::uint32_t by) {
    return hn::MulEven(hn::BitCast(kHalves, words), hn::Set(kHalves, by));
  }
  [[nodiscard]] HWY_INLINE Narrow high_halves() const {
    return {hn::BitCast(kSlots, hn::Reverse2(kHalves, hn::BitCast(kHalves, a))),
            hn::BitCast(kSlots, hn::Reverse2(kHalves, hn::BitCast(kHalves, b)))};
  }
  HWY_INLINE void store(std::uint32_t* to) const {
    hn::Store(hn::ConcatEven(kHalves, hn::BitCast(kHalves, b), hn::BitCast(kHalves, a)), kHalves,
              to);
  }
#endif
};

HWY_INLINE Floats all(float value) { return hn::Set(kFloats, value); }

// These two fuse no operations, so that every target draws the same numbers.

/// -2 ln u for a uniform u in (0, 1]. Its root reaches 6.7.
HWY_INLINE Floats squared_radius(Ints bits) {
  constexpr auto kRootOfHalf = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
  const Ints upper = hn::BitCast(kInts, hn::ShiftRight<1>(hn::BitCast(kHalves, bits)));
  const Ints u = hn::BitCast(kInts, (hn::ConvertTo(kFloats, upper) + all(0.5)) * all(0x1p-31F));
  // u = 2^power * near_one, and the logarithm of the latter is 2 atanh(s).
  const Ints power = hn::ShiftRight<23>(u - hn::Set(kInts, kRootOfHalf));
  const Floats near_one = hn::BitCast(kFloats, u - hn::ShiftLeft<23>(power));
  const Floats s = (near_one - all(1)) / (near_one + all(1));
  const Floats s2 = s * s;
  Floats series = all(-4.F / 9);
  for (const float term : {-4.F / 7, -4.F / 5, -4.F / 3, -4.F}) series = all(term) + s2 * series;
  return hn::ConvertTo(kFloats, power) * all(-2 * std::numbers::ln2_v<float>) + s * series;
}

/// The cosine and sine of a uniform angle: one in the right half of the circle, perhaps mirrored.
HWY_INLINE std::array<Floats, 2> direction(Ints bits) {
  const Floats angle =
      hn::ConvertTo(kFloats, hn::ShiftLeft<1>(bits)) * all(std::numbers::pi_v<float> * 0x1p-32F);
  const Floats angle2 = angle * angle;
  Floats cosine = all(1), sinc = all(1);
#pragma GCC unroll 6
  for (int n = 12; n > 0; n -= 2) {  // Taylor's series, from the last term to the first
    cosine = all(1) - angle2 * all(1.F / static_cast<float>(n * (n - 1))) * cosine;
    sinc = all(1) - angle2 * all(1.F / static_cast<float>(n * (n + 1))) * sinc;
  }
  const Floats mirror = hn::And(hn::BitCast(kFloats, bits), hn::SignBit(kFloats));
  return {hn::Xor(cosine, mirror), angle * sinc};
}

void draw(Batch& batch, std::uint64_t step, std::uint64_t key) {
  const std::size_t size = divide_up(batch.size, 2 * kSlotCount) * 2 * kSlotCount;
  std::fill(batch.id.begin() + batch.size, batch.id.begin() + size, 0);
  alignas(64) std::uint32_t drawn[4][Batch::kRoom];
  const auto* ids = reinterpret_cast<const std::uint64_t*>(batch.id.data());
  for (std::size_t n = 0; n < size; n += 2 * kSlotCount) {
    const Narrow id{hn::Load(kSlots, ids + n), hn::Load(kSlots, ids + n + kSlotCount)};
    std::array<Narrow, 4> x{id, id.high_halves(), Narrow::word(step), Narrow::word(step >> 32)};
    philox<Narrow>(x, {key, key >> 32});
    for (std::size_t k = 0; k < 4; ++k) x[k].store(&drawn[k][n]);
  }
  // The method of Box and Muller. Short loops let the processor overlap their long chains.
  const auto bits = [&](std::size_t k, std::size_t n)
                        HWY_ATTR { return hn::BitCast(kInts, hn::Load(kHalves, &drawn[k][n])); };
  auto& [x, y, z] = batch.normal;
  for (std::size_t n = 0; n < size; n += hn::MaxLanes(kFloats)) {
    hn::StoreU(squared_radius(bits(0, n)), kFloats, &x[n]);
    hn::StoreU(squared_radius(bits(2, n)), kFloats, &z[n]);
  }
  for (std::size_t n = 0; n < size; n += hn::MaxLanes(kFloats)) {
    const Floats first = hn::Sqrt(hn::LoadU(kFloats, &x[n]));
    const Floats second = hn::Sqrt(hn::LoadU(kFloats, &z[n]));
    const auto [cosine, sine] = direction(bits(1, n));
    hn::StoreU(hn::Mul(first, cosine), kFloats, &x[n]);
    hn::StoreU(hn::Mul(first, sine), kFloats, &y[n]);
    hn::StoreU(hn::Mul(second, direction(bits(3, n))[0]), kFloats, &z[n]);
  }
}

template <Noise::Use kUse>
Vec3 respond_for(const Batch& batch, const Noise::Target& target, std::size_t first) {
  constexpr hn::ScalableTag<double> kTag;
  constexpr hn::Rebind<float, decltype(kTag)> kNormals;
  constexpr std::size_t kStep = hn::MaxLanes(kTag);
  using Vector = hn::Vec<decltype(kTag)>;
  Vector offset[3], acts[3], sums[3];
  for (int k = 0; k < 3; ++k) {
    offset[k] = hn::Set(kTag, target.offset[k]);
    acts[k] = hn::VecFromMask(kTag, hn::FirstN(kTag, target.axes[k] ? kStep : 0));
    sums[k] = hn::Zero(kTag);
  }
  const std::size_t size = batch.size;
  const bool is_uniform = batch.is_uniform;
  double* const velocities = target.velocity[first].data();
  double* const changes = kUse == Noise::Use::kForce ? target.change[first].data() : nullptr;
  for (std::size_t n = 0; n < size; n += kStep) {
    const auto value = [&](const std::array<double, Batch::kRoom>& values) HWY_ATTR {
      return is_uniform ? hn::Set(kTag, values[0]) : hn::LoadU(kTag, &values[n]);
    };
    Vector weight = value(batch.weight);
    if (n + kStep > size) weight = hn::IfThenElseZero(hn::FirstN(kTag, size - n), weight);
    const Vector spread = value(batch.spread), friction = value(batch.friction);
    const auto is_left_out = hn::Eq(weight, hn::Zero(kTag));
    Vector v[3], change[3];
    hn::LoadInterleaved3(kTag, velocities + 3 * n, v[0], v[1], v[2]);
    for (int k = 0; k < 3; ++k) {
      const Vector normal = hn::PromoteTo(kTag, hn::LoadU(kNormals, &batch.normal[k][n]));
      change[k] = hn::NegMulAdd(friction, v[k], hn::MulSub(spread, normal, offset[k]));
      change[k] = hn::IfThenZeroElse(is_left_out, hn::And(change[k], acts[k]));
      if constexpr (kUse == Noise::Use::kSum) sums[k] = hn::Add(sums[k], change[k]);
      if constexpr (kUse == Noise::Use::kKick) {
        const Vector mean = hn::MulAdd(hn::Set(kTag, 0.5), change[k], v[k]);
        sums[k] = hn::MulAdd(hn::Mul(weight, change[k]), mean, sums[k]);
        v[k] = hn::Add(v[k], change[k]);
      }
    }
    if constexpr (kUse == Noise::Use::kKick)
      hn::StoreInterleaved3(v[0], v[1], v[2], kTag, velocities + 3 * n);
    if constexpr (kUse == Noise::Use::kForce)
      hn::StoreInterleaved3(change[0], change[1], change[2], kTag, changes + 3 * n);
  }
  if constexpr (kUse == Noise::Use::kForce)
    add_all({&target.change[first], size}, &target.force[first]);
  Vec3 sum;
  for (int k = 0; k < 3; ++k) sum[k] = hn::GetLane(hn::SumOfLanes(kTag, sums[k]));
  return sum;
}

Vec3 respond(const Batch& batch, const Noise::Target& target, std::size_t first) {
  if (target.use == Noise::Use::kKick) return respond_for<Noise::Use::kKick>(batch, target, first);
  if (target.use == Noise::Use::kForce)
    return respond_for<Noise::Use::kForce>(batch, target, first);
  return respond_for<Noise::Use::kSum>(batch, target, first);
}

}  // namespace

Noise::Kernels target_noise_kernels() { return {&draw, &respond}; }

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_noise_kernels);

Noise::Noise(const Random& random, std::int64_t step, const SimdTarget& target)
    : key_(random.bits(0)[0]), step_(step) {
  // There is a new Noise at each step, and asking Highway takes too long for that.
  static const std::map<std::int64_t, Kernels> of_targets = [] {
    std::map<std::int64_t, Kernels> all;
    for (const SimdTarget& each : simd_targets()) {
      with_simd_target(
          each, [&] { all[each.highway_bit] = HWY_DYNAMIC_DISPATCH(target_noise_kernels)(); });
    }
    return all;
  }();
  kernels_ = &of_targets.at(target.highway_bit);
}

}  // namespace loup
#endif
