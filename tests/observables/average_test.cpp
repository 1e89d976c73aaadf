#include "observables/average.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "core/random.hpp"

namespace loup {
namespace {

/// Mean 0 and variance 1, with correlation 0.9 between neighbours.
std::vector<double> correlated(int number, int length) {
  const Random random(5, Purpose::kVelocities);
  std::vector<double> series{random.normal(number)[0]};
  for (int k = 1; k < length; ++k)
    series.push_back(0.9 * series.back() + std::sqrt(0.19) * random.normal(number, k)[0]);
  return series;
}

TEST(Average, ErrorBarOfACorrelatedSeries) {
  constexpr int kLength = 16384;
  double error = 0;
  for (int number = 0; number < 40; ++number) {
    const Average found = average(correlated(number, kLength));
    EXPECT_TRUE(found.settled);
    error += found.error / 40;
  }
  EXPECT_NEAR(error / std::sqrt((1 + 0.9) / (1 - 0.9) / kLength), 1, 0.06);
}

TEST(Average, SaysWhenASeriesIsTooShort) {
  EXPECT_FALSE(average(correlated(0, 40)).settled);
  EXPECT_FALSE(average(std::vector{1.0}).settled);
  EXPECT_EQ(average(std::vector(50, 0.1)).error, 0);
}

}  // namespace
}  // namespace loup
