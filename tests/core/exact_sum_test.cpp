#include "core/exact_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace loup {
namespace {

TEST(ExactTerms, AddUpToTheSameBitsInAnyOrder) {
  std::mt19937_64 generator(3);
  std::vector<double> terms(10'000);
  for (double& term : terms) term = std::exponential_distribution<double>()(generator) - 0.5;
  const double plain = std::accumulate(terms.begin(), terms.end(), 0.0);
  std::ranges::transform(terms, terms.begin(), ExactTerms(20'000));
  const double exact = std::accumulate(terms.begin(), terms.end(), 0.0);
  EXPECT_NEAR(exact, plain, 1e-8);
  for (int turn = 0; turn < 5; ++turn) {
    std::ranges::shuffle(terms, generator);
    EXPECT_EQ(std::accumulate(terms.begin(), terms.end(), 0.0), exact);
  }
}

}  // namespace
}  // namespace loup
