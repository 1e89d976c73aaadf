#include "core/random.hpp"

#include <cmath>
#include <numbers>

#include "core/philox-inl.hpp"

namespace loup {
namespace {

using Words = std::array<std::uint64_t, 4>;

/// The words of Philox 4x64.
struct Wide {
  static constexpr std::array<std::uint64_t, 2> kMultipliers{0xD2E7470EE14C6C93,
                                                             0xCA5A826395121157};
  static constexpr std::array<std::uint64_t, 2> kKeySteps{0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B};

  static std::uint64_t word(std::uint64_t number) { return number; }
  static std::array<std::uint64_t, 2> multiply(std::uint64_t word, std::uint64_t by) {
    const __uint128_t product = __uint128_t{word} * by;
    return {static_cast<std::uint64_t>(product >> 64), static_cast<std::uint64_t>(product)};
  }
};

/// In (0, 1].
double uniform_from(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11) + 1) * 0x1p-53;
}

}  // namespace

Words Random::bits(std::int64_t id, std::int64_t step) const {
  Words x{static_cast<std::uint64_t>(id), static_cast<std::uint64_t>(step), stream_, 0};
  HWY_NAMESPACE::philox<Wide>(x, {seed_, static_cast<std::uint64_t>(purpose_)});
  return x;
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
