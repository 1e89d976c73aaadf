#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/engine.hpp"

namespace loup {
namespace {

constexpr std::string_view kChains = R"(
  system = { chains = { count = 40, length = 50, density = 0.85, layout = "lattice" }, temperature = 1 }
  pair = { cutoff = 1.122462 }
  bonds = { style = "fene", k = 30, length = 1.5, pair_forces = true }
  stage = [{ steps = 1, dt = 0.005 }])";

/// The most parallel loops in any of 30 steps that did not build lists.
std::size_t loops_in_step(Plan plan) {
  test::Rig rig(std::move(plan));
  rig.run(2);
  rig.engine.step({3, 3});
  LoopTrace trace;
  rig.team.set_trace(&trace);
  std::size_t most = 0;
  for (int step = 4; step < 34; ++step) {
    const std::int64_t builds = rig.engine.profile().builds;
    trace.clear();
    rig.engine.step({step, step});
    if (rig.engine.profile().builds == builds) most = std::max(most, trace.size());
  }
  return most;
}

TEST(ManyCores, AnOrdinaryStepHasAtMostThreeBarriers) {
  const auto thermostat = [](const std::string& style) {
    return "stage.1.thermostat={style='" + style + "',temperature=1,tau=0.5}";
  };
  const std::string barostat = "stage.1.barostat={pressure=4,tau=5}";
  const std::vector<std::pair<std::vector<std::string>, std::size_t>> methods{
      {{}, 2},
      {{thermostat("langevin")}, 2},
      {{thermostat("bussi")}, 3},
      {{thermostat("nose-hoover")}, 3},
      {{thermostat("nose-hoover"), barostat}, 3},
      {{thermostat("langevin"), barostat}, 3}};
  for (const auto& [settings, loops] : methods) {
    EXPECT_EQ(loops_in_step(test::melt(6, settings)), loops) << testing::PrintToString(settings);
    EXPECT_EQ(loops_in_step(parse_deck(kChains, "chains.toml", settings)), loops)
        << testing::PrintToString(settings);
  }
}

TEST(ManyCores, TheMeltHasABlockForEachOf64Threads) {
  EXPECT_EQ(test::Rig(test::melt(20)).engine.domain().blocks().size(), 64U);
}

TEST(ManyCores, ABlockBorrowsOnlyTheGhostsThatItsListNames) {
  // The liquid has rows, and the gas has singles.
  for (const std::string density : {"0.8", "0.05"}) {
    test::Rig rig(test::melt(10, {"system.density=" + density}));
    rig.run(100);
    for (const auto& block : rig.engine.domain().blocks()) {
      const PairList& list = block->list;
      std::set<std::size_t> named(list.sites.begin(), list.sites.end());
      for (const PairList::Masked& masked : list.masked) named.insert(masked.site);
      for (const std::uint32_t place : list.singles[1]) named.insert(place / kQuad);
      ASSERT_GT(block->ghosts.size(), 0U);
      EXPECT_EQ(*named.rbegin(), block->sites() - 1);
      EXPECT_EQ(std::distance(named.lower_bound(block->first_ghost), named.end()),
                std::ssize(block->ghosts));
    }
  }
}

TEST(ManyCores, EachBlockAlongTheCurveTouchesTheOneBefore) {
  const test::Rig rig(test::melt(16, {"neighbors.block_size=35"}));
  const std::vector<Cell>& cells = rig.engine.domain().directory().cells;
  ASSERT_EQ(cells.size(), 512U);
  for (std::size_t n = 1; n < cells.size(); ++n) {
    std::int64_t apart = 0;
    for (int k = 0; k < 3; ++k) apart += std::abs(cells[n][k] - cells[n - 1][k]);
    ASSERT_EQ(apart, 1) << "block " << n;
    // Each eighth of the curve is one cube, with half of the box's edge.
    for (int k = 0; k < 3; ++k) ASSERT_EQ(cells[n][k] / 4, cells[n / 64 * 64][k] / 4);
  }
}

}  // namespace
}  // namespace loup
