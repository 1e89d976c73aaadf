#include "parallel/team.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <thread>

#include "parallel/projection.hpp"
#include "support/scratch.hpp"

namespace loup {
namespace {

TEST(Team, RunsEveryItemOnceInManyShortLoops) {
  for (const int threads : {1, 2, 3, 16}) {
    Team team(threads);
    std::vector<int> runs(40);
    team.lead([&] {
      for (std::size_t loop = 0; loop < 4000; ++loop) {
        team.for_each(loop % 40 + 1, [&](std::size_t item, int) { ++runs[item]; });
      }
    });
    for (int item = 0; item < 40; ++item) EXPECT_EQ(runs[item], 100 * (40 - item));
  }
}

TEST(Team, WakesThreadsThatHaveGoneToSleep) {
  Team team(3);
  team.lead([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    std::atomic<int> arrived{0};
    std::vector<int> threads(3);
    // No item ends before all have begun, so this returns only if three threads take part.
    team.for_each(3, [&](std::size_t item, int thread) {
      threads[item] = thread;
      for (++arrived; arrived < 3;) std::this_thread::yield();
    });
    std::sort(threads.begin(), threads.end());
    EXPECT_EQ(threads, (std::vector{0, 1, 2}));
  });
}

TEST(Team, RethrowsTheErrorOfTheLowestItem) {
  Team team(4);
  const auto loop = [&] {
    team.for_each(100, [](std::size_t item, int) {
      if (item % 30 == 17) throw std::runtime_error(std::to_string(item));
    });
  };
  for (int repeat = 0; repeat < 20; ++repeat)
    EXPECT_EQ(test::message_of<std::runtime_error>(loop), "17");
}

TEST(Team, SharesFollowTheCosts) {
  EXPECT_EQ(share_out(std::vector<double>{4, 4, 1, 1, 1, 1, 1, 1, 1, 1}, 2), (Shares{0, 2, 10}));
  EXPECT_EQ(share_out(std::vector<double>{1, 1, 1, 1}, 4), (Shares{0, 1, 2, 3, 4}));
}

TEST(Projection, FollowsAmdahlAndTheLongestItem) {
  EXPECT_NEAR(project_efficiency({std::vector<double>(8, 1.0)}, 10, 4), 10.0 / (4 * (2 + 2)), 1e-5);
  EXPECT_NEAR(project_efficiency({{1, 1, 1}}, 3, 64), 3.0 / 64, 1e-5);
}

}  // namespace
}  // namespace loup
