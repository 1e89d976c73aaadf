#include "dynamics/thermostats/noise.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#endif

namespace loup {
namespace {

Noise::Batch draw_from(std::int64_t first_id, const Noise& noise) {
  Noise::Batch batch;
  for (; batch.size < Noise::Batch::kRoom - 3; ++batch.size) batch.id[batch.size] = first_id++;
  noise.draw(batch);
  return batch;
}

Vec3 normal_at(const Noise::Batch& batch, std::size_t n) {
  return {batch.normal[0][n], batch.normal[1][n], batch.normal[2][n]};
}

TEST(Random, IsPhiloxOfFourWideWords) {
#if __has_include(<Random123/philox.h>)
  for (std::uint64_t id = 0; id < 100; ++id) {
    const auto x = r123::Philox4x64()({{id, 3 * id, 5, 0}}, {{7, 2}});
    const auto signed_id = static_cast<std::int64_t>(id);
    ASSERT_EQ(Random(7, Purpose::kTypes, 5).bits(signed_id, 3 * signed_id),
              (std::array{x[0], x[1], x[2], x[3]}));
  }
#else
  GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Noise, IsPhiloxThroughTheFormulaOfBoxAndMuller) {
#if __has_include(<Random123/philox.h>)
  const Random random(7, Purpose::kThermostat, 3);
  const std::vector<SimdTarget> targets = simd_targets();
  const std::uint64_t key = random.bits(0)[0];
  const auto radius = [](std::uint32_t bits) {
    return std::sqrt(-2 * std::log(static_cast<float>(bits >> 1) * 0x1p-31 + 0x1p-32));
  };
  const auto angle = [](std::uint32_t bits) {
    const double right = static_cast<std::int32_t>(bits << 1) * std::numbers::pi * 0x1p-32;
    return bits >> 31 == 0 ? right : std::numbers::pi - right;
  };
  for (std::uint32_t step = 0; step < 2000; ++step) {
    const Noise::Batch batch =
        draw_from(5LL << 32, Noise(random, (9LL << 32) + step, targets[step % targets.size()]));
    for (std::uint32_t n = 0; n < batch.size; ++n) {
      const auto x = r123::Philox4x32()(
          {{n, 5, step, 9}},
          {{static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32)}});
      const Vec3 expected(radius(x[0]) * std::cos(angle(x[1])),
                          radius(x[0]) * std::sin(angle(x[1])),
                          radius(x[2]) * std::cos(angle(x[3])));
      ASSERT_LT(norm(normal_at(batch, n) - expected), 3e-6);
    }
  }
#else
  GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Noise, HasTheMomentsOfThreeIndependentNormalNumbers) {
  const Random random(11, Purpose::kThermostat);
  const SimdTarget target = find_simd_target("auto");
  Vec3 first, fourth;
  Tensor second{};
  double count = 0;
  for (int step = 0; step < 8000; ++step) {
    const Noise::Batch batch = draw_from(1, Noise(random, step, target));
    for (std::size_t n = 0; n < batch.size; ++n, ++count) {
      const Vec3 squares = scaled(normal_at(batch, n), normal_at(batch, n));
      first += normal_at(batch, n);
      add_outer_product(second, normal_at(batch, n), 1);
      fourth += scaled(squares, squares);
    }
  }
  const auto four_errors = [&](double variance) { return 4 * std::sqrt(variance / count); };
  for (int k = 0; k < 3; ++k) {
    EXPECT_NEAR(first[k] / count, 0, four_errors(1));
    EXPECT_NEAR(second[k] / count, 1, four_errors(2));
    EXPECT_NEAR(second[3 + k] / count, 0, four_errors(1));
    EXPECT_NEAR(fourth[k] / count, 3, four_errors(96));
  }
}

}  // namespace
}  // namespace loup
