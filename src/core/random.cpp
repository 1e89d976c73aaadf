#include "core/random.hpp"

#include <cmath>
#include <numbers>

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#endif

namespace loup {
namespace {

using Words = std::array<std::uint64_t, 4>;

/// Philox 4x64 with ten rounds (Salmon, Moraes, Dror and Shaw 2011).
Words philox(Words x, std::array<std::uint64_t, 2> key) {
#if __has_include(<Random123/philox.h>)
  const auto drawn = r123::Philox4x64()({{x[0], x[1], x[2], x[3]}}, {{key[0], key[1]}});
  return {drawn[0], drawn[1], drawn[2], drawn[3]};
#else  // the same numbers, where no package of Random123 is to be had
  for (int round = 0; round < 10; ++round) {
    const __uint128_t a = __uint128_t{0xD2E7470EE14C6C93} * x[0];
    const __uint128_t b = __uint128_t{0xCA5A826395121157} * x[2];
    x = {static_cast<std::uint64_t>(b >> 64) ^ x[1] ^ key[0], static_cast<std::uint64_t>(b),
         static_cast<std::uint64_t>(a >> 64) ^ x[3] ^ key[1], static_cast<std::uint64_t>(a)};
    key = {key[0] + 0x9E3779B97F4A7C15, key[1] + 0xBB67AE8584CAA73B};
  }
  return x;
#endif
}

/// In (0, 1].
double uniform_from(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11) + 1) * 0x1p-53;
}

}  // namespace

Words Random::bits(std::int64_t id, std::int64_t step) const {
  return philox({static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(step), stream_, 0},
                {seed_, static_cast<std::uint64_t>(purpose_)});
}

Vec3 Random::uniform(std::int64_t id, std::int64_t step) const {
  const Words drawn = bits(id, step);
  Vec3 numbers;
  for (int k = 0; k < 3; ++k) numbers[k] = static_cast<double>(drawn[k] >> 11) * 0x1p-53;
  return numbers;
}

Vec3 Random::normal(std::int64_t id, std::int64_t step) const {
  const Words drawn = bits(id, step);  // by the method of Box and Muller
  const auto radius = [&](int k) { return std::sqrt(-2 * std::log(uniform_from(drawn[k]))); };
  const auto angle = [&](int k) { return 2 * std::numbers::pi * uniform_from(drawn[k]); };
  const double first = radius(0);
  return {first * std::cos(angle(1)), first * std::sin(angle(1)), radius(2) * std::cos(angle(3))};
}

double Random::chi_squared(double count, std::int64_t step) const {
  if (count <= 0) return 0;
  if (count < 2)
    return chi_squared(count + 2, step) * std::pow(uniform_from(bits(1, step)[0]), 2 / count);
  // Twice a gamma variate, by the method of Marsaglia and Tsang (2000).
  const double mode = count / 2 - 1.0 / 3;
  for (std::int64_t id = 2;; id += 2) {
    const double x = normal(id, step)[0];
    const double v = std::pow(1 + x / std::sqrt(9 * mode), 3);
    if (v > 0 &&
        std::log(uniform_from(bits(id + 1, step)[0])) < x * x / 2 + mode * (1 - v + std::log(v)))
      return 2 * mode * v;
  }
}

}  // namespace loup
