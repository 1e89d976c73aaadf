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

TEST(Noise, IsPhiloxThroughTheFormulaOfBoxAndMuller) {
#if __has_include(<Random123/philox.h>)
  const Random random(7, Purpose::kThermostat, 3);
  const std::uint64_t key = random.bits(0)[0];
  const auto radius = [](std::uint32_t bits) {
    return std::sqrt(-2 * std::log(static_cast<float>(bits >> 1) * 0x1p-31 + 0x1p-32));
  };
  const auto angle = [](std::uint32_t bits) {
    const double right = static_cast<std::int32_t>(bits << 1) * std::numbers::pi * 0x1p-32;
    return bits >> 31 == 0 ? right : std::numbers::pi - right;
  };
  for (std::uint32_t step = 0; step < 2000; ++step) {
    const Noise::Batch batch = draw_from(5LL << 32, Noise(random, (9LL << 32) + step));
    for (std::uint32_t n = 0; n < batch.size; ++n) {
      const auto x = r123::Philox4x32()(
          {{n, 5, step, 9}},
          {{static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32)}});
      const Vec3 expected(radius(x[0]) * std::cos(angle(x[1])),
                          radius(x[0]) * std::sin(angle(x[1])),
                          radius(x[2]) * std::cos(angle(x[3])));
      ASSERT_LT(norm(batch.at(n) - expected), 3e-6);
    }
  }
#else
  GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Noise, HasTheMomentsOfThreeIndependentNormalNumbers) {
  const Random random(11, Purpose::kThermostat);
  Vec3 first, fourth;
  Tensor second{};
  double count = 0;
  for (int step = 0; step < 8000; ++step) {
    const Noise::Batch batch = draw_from(1, Noise(random, step));
    for (std::size_t n = 0; n < batch.size; ++n, ++count) {
      const Vec3 squares = scaled(batch.at(n), batch.at(n));
      first += batch.at(n);
      add_outer_product(second, batch.at(n), 1);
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
