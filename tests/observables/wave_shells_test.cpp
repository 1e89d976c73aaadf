#include "observables/wave_shells.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>

namespace loup {
namespace {

/// Returns the mean square of each component of the chosen directions, in the outer half.
Vec3 expect_full_shells(const Box& box, std::size_t count) {
  const std::vector<std::vector<Wave>> shells = WaveShells(box, 15, 50).choose(count);
  EXPECT_EQ(shells.size(), 50);
  Vec3 squares;
  for (std::size_t shell = 0; shell < shells.size(); ++shell) {
    std::set<Wave> distinct;
    for (const Wave& wave : shells[shell]) {
      Vec3 vector;
      for (int k = 0; k < 3; ++k) vector[k] = 2 * std::numbers::pi * wave[k] / box.edges[k];
      EXPECT_NEAR(norm(vector), 0.3 * (static_cast<double>(shell) + 0.5), 0.15 + 1e-12);
      distinct.insert({wave, {-wave[0], -wave[1], -wave[2]}});
      for (int k = 0; k < 3 && shell >= 25; ++k)
        squares[k] += vector[k] * vector[k] / dot(vector, vector);
    }
    EXPECT_EQ(distinct.size(), 2 * count) << shell;
  }
  return squares * (1 / (25.0 * static_cast<double>(count)));
}

// This box has 10^13 vectors. The error of each mean of 5,000 squares is 0.004.
TEST(WaveShells, AHugeBoxGivesFullShellsThatFavourNoDirection) {
  const Vec3 squares = expect_full_shells({.edges = {20'000, 3'000, 9'000}}, 200);
  for (const double mean : squares) EXPECT_NEAR(mean, 1.0 / 3, 0.02);
}

TEST(WaveShells, NoWaveRunsAlongAnOpenAxis) {
  const Vec3 squares =
      expect_full_shells({.edges = {20'000, 10, 9'000}, .periodic = {true, false, true}}, 200);
  EXPECT_NEAR(squares[0], 0.5, 0.02);
  EXPECT_EQ(squares[1], 0);
}

TEST(WaveShells, AThinPeriodicAxisLeavesNoShellShort) {
  expect_full_shells({.edges = {5'000, 5'000, 1.1}}, 200);
}

}  // namespace
}  // namespace loup
