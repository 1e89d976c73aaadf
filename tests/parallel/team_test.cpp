#include "parallel/team.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <thread>

#include "parallel/projection.hpp"
#include "parallel/solo_choice.hpp"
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

TEST(Team, RunsEveryItemOnceWhenEvenAndUnevenSharesAlternate) {
  Team team(19);  // more than two groups
  std::vector<double> costs(50, 1);
  costs[3] = 40;  // it leaves some threads without a share
  const LoopShares uneven = team.share(costs), few = team.share(std::span(costs).first(5));
  std::vector<int> runs(50);
  const auto count = [&](std::size_t item, int) { ++runs[item]; };
  team.lead([&] {
    for (int round = 0; round < 500; ++round) {
      team.for_each(uneven, count);
      team.for_each(30, count);
      team.for_each(few, count);
    }
  });
  for (int item = 0; item < 50; ++item)
    EXPECT_EQ(runs[item], item < 5 ? 1500 : item < 30 ? 1000 : 500);
}

TEST(SoloChoice, FollowsTheFasterWayAsThatChanges) {
  SoloChoice choice;
  bool is_solo = false;
  const auto part_alone = [&](double alone, double together) {
    double count = 0;
    for (int call = 0; call < 2000; ++call) {
      is_solo = choice.after(is_solo ? alone : together);
      count += is_solo ? 1 : 0;
    }
    return count / 2000;
  };
  EXPECT_EQ(part_alone(2e-3, 1e-3), 0);  // a long step is never tried alone
  EXPECT_GT(part_alone(7e-6, 11e-6), 0.97);
  EXPECT_LT(part_alone(7e-6, 5e-6), 0.08);
  EXPECT_GT(part_alone(7e-6, 11e-6), 0.97);
  EXPECT_LT(part_alone(2e-3, 1e-3), 0.01);
}

TEST(Projection, FollowsAmdahlAndTheLongestItem) {
  EXPECT_DOUBLE_EQ(project_seconds({{std::vector<double>(8, 1.0)}, 10}, 4, 0, {}), 2 + 2);
  EXPECT_DOUBLE_EQ(project_seconds({{{1, 1, 1}}, 3}, 64, 0, {}), 1);
}

TEST(Projection, TakesTheShorterTimeOfEachItem) {
  const TracedRun quiet = without_interruptions({{{1, 9}, {2}}, 13}, {{{5, 1}, {3}}, 11});
  EXPECT_EQ(quiet.loops, (LoopTrace{{1, 1}, {2}}));
  EXPECT_EQ(quiet.seconds, 4 + 1);
}

TEST(Projection, AddsBarriersAndCacheLines) {
  const SharingCosts costs{.loop = 0.5, .handover = 0.125, .line = 0.01};
  const TracedRun run{{std::vector<double>(64, 1.0)}, 64};
  EXPECT_DOUBLE_EQ(project_seconds(run, 2, 100, costs), 32 + 0.5 + 0.125 + 1);
  // All arrive at once. Eight take turns at the counter of a group, and then eight at the total.
  EXPECT_DOUBLE_EQ(project_seconds(run, 64, 0, costs), 1 + 0.5 + (8 + 7) * 0.125);
}

}  // namespace
}  // namespace loup
