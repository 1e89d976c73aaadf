#include <gtest/gtest.h>

#include <cmath>

#include "core/box.hpp"
#include "core/cgroup.hpp"
#include "core/random.hpp"
#include "core/suggest.hpp"
#include "support/scratch.hpp"

namespace loup {
namespace {

TEST(Box, WrapsPeriodicAxesOnly) {
  const Box box{{-1, 0, 0}, {2, 3, 4}, {true, true, false}};
  Vec3 position(6.5, -0.5, 17);
  Image image{1, 0, 0};
  ASSERT_TRUE(box.wrap(position, image));
  EXPECT_EQ(position, Vec3(0.5, 2.5, 17));
  EXPECT_EQ(image, (Image{4, -1, 0}));
}

TEST(Box, NeverWrapsOntoTheUpperFace) {
  const Box box{{}, {10, 10, 10}};
  Vec3 position(-1e-17, 10, 0);
  Image image{};
  ASSERT_TRUE(box.wrap(position, image));
  EXPECT_EQ(position, Vec3());
  EXPECT_EQ(image, (Image{0, 1, 0}));
}

TEST(Box, RefusesWhatAnImageCannotCount) {
  const Box box{{}, {1, 1, 1}};
  Image image{};
  for (Vec3 position : {Vec3(3e9, 0, 0), Vec3(0, NAN, 0)}) EXPECT_FALSE(box.wrap(position, image));
}

TEST(Random, GivesTheNumbersOfNumPysPhilox) {
  // Philox(counter=[41, 2**40, 0, 0], key=[1967, 1]).random_raw(4); NumPy counts up before it
  // draws.
  const std::array<std::uint64_t, 4> expected{0x56db1c423364704f, 0x4ed8010238ccc422,
                                              0xea279f385d35e879, 0x6498d099e9574d3a};
  EXPECT_EQ(Random(1967, Purpose::kVelocities).bits(42, 1LL << 40), expected);
}

TEST(Random, ChiSquaredNumbersHaveTheirMoments) {
  constexpr int kDraws = 200'000;
  const Random random(7, Purpose::kThermostat);
  for (const double count : {1.0, 2.0, 8.5, 3000.0}) {
    double variance = 0, mean = 0;
    for (int step = 0; step < kDraws; ++step) {
      const double off = random.chi_squared(count, step) - count;
      mean += off / kDraws;
      variance += off * off / kDraws;
    }
    EXPECT_NEAR(mean, 0, 4 * std::sqrt(2 * count / kDraws));
    EXPECT_NEAR(variance / (2 * count), 1, 4 * std::sqrt((2 + 12 / count) / kDraws));
  }
}

TEST(Suggest, OffersTheClosestOrAll) {
  EXPECT_EQ(suggest("cutof", {"sigma", "cutoff"}), "did you mean cutoff?");
  EXPECT_EQ(suggest("radius", {"sigma", "cutoff"}), "the choices are sigma, cutoff");
}

TEST(Cgroup, TakesTheTightestParentInVersion2) {
  const test::Scratch root;
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "4096\n");
  EXPECT_EQ(cgroup_limits(root.folder()).cores, 2.5);
  EXPECT_EQ(cgroup_limits(root.folder()).memory, 4096);
}

TEST(Cgroup, ReadsVersion1) {
  const test::Scratch root;
  root.write("proc/self/cgroup", "4:memory:/job\n3:cpu,cpuacct:/job\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "300000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_limits(root.folder()).cores, 3);
  EXPECT_TRUE(std::isinf(cgroup_limits(root.folder()).memory));
}

}  // namespace
}  // namespace loup
