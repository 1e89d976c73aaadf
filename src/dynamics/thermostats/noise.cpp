// Everything here is free of branches and library calls, so that the compiler vectorises it.

#include "dynamics/thermostats/noise.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "parallel/simd.hpp"

namespace loup {
namespace {

using Words = std::array<std::uint32_t, 4>;

constexpr std::uint32_t low_half(std::uint64_t bits) { return static_cast<std::uint32_t>(bits); }
constexpr std::uint32_t high_half(std::uint64_t bits) { return low_half(bits >> 32); }

/// Philox 4x32 with ten rounds (Salmon, Moraes, Dror and Shaw 2011).
inline Words philox(std::uint64_t id, std::uint64_t step, std::uint64_t key) {
  Words x{low_half(id), high_half(id), low_half(step), high_half(step)};
#pragma GCC unroll 10
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t a = std::uint64_t{0xD2511F53} * x[0];
    const std::uint64_t b = std::uint64_t{0xCD9E8D57} * x[2];
    x = {high_half(b) ^ x[1] ^ (low_half(key) + round * 0x9E3779B9), low_half(b),
         high_half(a) ^ x[3] ^ (high_half(key) + round * 0xBB67AE85), low_half(a)};
  }
  return x;
}

/// sqrt(-2 ln u) for a uniform u in (0, 1], which reaches 6.7.
inline float radius_from(std::uint32_t bits) {
  constexpr auto kRootOfHalf = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
  const auto u = std::bit_cast<std::int32_t>(
      (static_cast<float>(static_cast<std::int32_t>(bits >> 1)) + 0.5F) * 0x1p-31F);
  // u = 2^power * near_one, and the logarithm of the latter is 2 atanh(s).
  const std::int32_t power = (u - kRootOfHalf) >> 23;
  const auto near_one = std::bit_cast<float>(u - power * (1 << 23));
  const float s = (near_one - 1) / (near_one + 1);
  const float s2 = s * s;
  const float atanh = s * (1 + s2 * (1.F / 3 + s2 * (1.F / 5 + s2 * (1.F / 7 + s2 * (1.F / 9)))));
  return std::sqrt(-2 * (static_cast<float>(power) * std::numbers::ln2_v<float> + 2 * atanh));
}

/// The cosine and sine of a uniform angle: one in the right half of the circle, perhaps mirrored.
inline std::array<float, 2> direction_from(std::uint32_t bits) {
  const float angle = static_cast<float>(static_cast<std::int32_t>(bits << 1)) *
                      std::numbers::pi_v<float> * 0x1p-32F;
  float cosine = 1, sine = 1;
#pragma GCC unroll 6
  for (int n = 12; n > 0; n -= 2) {  // Taylor's series, from the last term to the first
    cosine = 1 - angle * angle * (1.F / static_cast<float>(n * (n - 1))) * cosine;
    sine = 1 - angle * angle * (1.F / static_cast<float>(n * (n + 1))) * sine;
  }
  return {std::bit_cast<float>(std::bit_cast<std::uint32_t>(cosine) ^ (bits & 1U << 31)),
          angle * sine};
}

LOUP_VECTORISED void box_muller(Noise::Batch& batch, std::uint64_t step, std::uint64_t key) {
  const std::size_t size = batch.size;
  for (std::size_t n = 0; n < size; ++n) {
    const Words drawn = philox(batch.id[n], step, key);
    const float radius = radius_from(drawn[0]);
    const auto [cosine, sine] = direction_from(drawn[1]);
    batch.normal[0][n] = radius * cosine;
    batch.normal[1][n] = radius * sine;
    batch.normal[2][n] = radius_from(drawn[2]) * direction_from(drawn[3])[0];
  }
}

}  // namespace

void Noise::draw(Batch& batch) const { box_muller(batch, step_, key_); }

}  // namespace loup
