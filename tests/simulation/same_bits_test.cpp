#include <gtest/gtest.h>

#include "io/checkpoint.hpp"
#include "support/engine.hpp"
#include "support/scratch.hpp"

namespace loup {
namespace {

const std::vector<std::vector<std::string>> kSystems{
    {},
    {"precision=double", "pair.truncation=force-shift"},
    {"system.fractions=[0.8,0.2]", "system.masses=[1,2]", "pair.coeff=[{types=[1,2],sigma=0.8}]"},
    {"system.boundary=['periodic','open','open']", "system.temperature=12"},
    {"system.lattice=hexagonal", "system.cells=[30,20]", "system.temperature=3"},
};

Plan small_blocks(std::vector<std::string> overrides) {
  overrides.emplace_back("neighbors.block_size=100");
  return test::melt(7, overrides);
}

TEST(SameBits, OnAnyNumberOfThreads) {
  for (const auto& overrides : kSystems) {
    test::Rig one(small_blocks(overrides));
    ASSERT_GT(one.engine.domain().blocks().size(), 7U);
    one.run(150, 0.004);
    for (const int threads : {2, 3, 7}) {
      test::Rig many(small_blocks(overrides), find_simd_target("auto"), threads);
      many.run(150, 0.004);
      EXPECT_TRUE(many.snapshot() == one.snapshot()) << threads;
      EXPECT_EQ(many.engine.thermo().values(), one.engine.thermo().values()) << threads;
    }
  }
}

TEST(SameBits, HoweverOftenTheSystemIsLookedAt) {
  for (const SimdTarget& target : simd_targets()) {
    for (const auto& overrides : kSystems) {
      test::Rig left_alone(small_blocks(overrides), target);
      test::Rig watched(small_blocks(overrides), target);
      left_alone.run(40, 0.004);
      for (int step = 0; step < 40; ++step) {
        watched.run(1, 0.004);
        watched.engine.thermo();
        watched.snapshot();
      }
      EXPECT_TRUE(watched.snapshot() == left_alone.snapshot()) << target.name;
    }
  }
}

TEST(SameBits, AfterACheckpointAtAnyStepOfAList) {
  const test::Scratch scratch;
  for (const auto& overrides : kSystems) {
    test::Rig unbroken(small_blocks(overrides));
    unbroken.run(70, 0.004);
    auto broken = std::make_unique<test::Rig>(small_blocks(overrides));
    for (int leg = 0; leg < 10; ++leg) {
      broken->run(7, 0.004);
      broken->engine.settled();
      write_checkpoint(checkpoint_paths(scratch / "run")[0], {}, broken->registry);
      broken = std::make_unique<test::Rig>(small_blocks(overrides), find_simd_target("auto"),
                                           1 + leg % 3);
      load_checkpoint(checkpoint_paths(scratch / "run")[0], broken->registry);
      broken->engine.resume();
    }
    EXPECT_TRUE(broken->snapshot() == unbroken.snapshot());
    EXPECT_EQ(broken->engine.thermo().values(), unbroken.engine.thermo().values());
  }
}

TEST(Checkpoint, HoldsEveryPartThatHasState) {
  struct Counter : Stateful {
    using Stateful::Stateful;
    void state(Archive& archive) override { archive.array("counts", counts); }
    std::vector<int> counts;
  };
  const test::Scratch scratch;
  StateRegistry before, after, without;
  Counter saved(before, "counter"), loaded(after, "counter");
  saved.counts = {3, 1, 4};
  write_checkpoint(checkpoint_paths(scratch / "run")[0], {.step = 1LL << 40}, before);
  const auto path = checkpoint_paths(scratch / "run")[0];
  EXPECT_EQ(inspect_checkpoint(path).step, 1LL << 40);
  load_checkpoint(path, after);
  EXPECT_EQ(loaded.counts, saved.counts);
  EXPECT_ANY_THROW(load_checkpoint(path, without));

  const std::string whole = test::read_text(path);
  for (std::size_t k = 0; k < whole.size(); ++k) {
    std::string flipped = whole;
    flipped[k] ^= 4;
    EXPECT_THROW(inspect_checkpoint(scratch.write("flipped", flipped)), DamagedCheckpoint) << k;
    EXPECT_THROW(inspect_checkpoint(scratch.write("cut", whole.substr(0, k))), DamagedCheckpoint)
        << k;
  }
}

}  // namespace
}  // namespace loup
