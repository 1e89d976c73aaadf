#include <gtest/gtest.h>

#include <set>

#include "particles/carry.hpp"
#include "particles/members.hpp"
#include "particles/particle_column.hpp"
#include "support/engine.hpp"
#include "system/bond_graph.hpp"

namespace loup {
namespace {

TEST(Columns, FollowTheirParticlesThroughSorts) {
  const Plan plan = test::melt(8);
  Team team(3);
  StateRegistry registry;
  Domain domain(plan.system, team, registry);
  ParticleColumn<char> letter(domain);
  ParticleColumn<std::int32_t> dropped(domain);
  ParticleColumn<Vec3> vector(domain);
  const auto letter_of = [](std::int64_t index) { return static_cast<char>('a' + index % 26); };
  const auto vector_of = [](std::int64_t index) {
    return Vec3(1, 2, 3) * static_cast<double>(index);
  };
  letter.create();
  dropped.create();
  vector.create();
  domain.for_each_block([&](const Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      letter.at(block, k) = letter_of(block.index[k]);
      vector.at(block, k) = vector_of(block.index[k]);
    }
  });

  for (int sort = 0; sort < 6; ++sort) {
    if (sort == 3) dropped.clear();
    domain.for_each_block([](Block& block, int) {
      for (std::size_t k = 0; k < block.size(); ++k) block.position[k] += block.velocity[k];
    });
    domain.sort({3, 64, 100}, {SizeClasses(), 8, 0.1});
    ASSERT_GT(domain.blocks().size(), 10);
    std::size_t right = 0;
    for (const auto& block : domain.blocks()) {
      for (std::size_t k = 0; k < block->size(); ++k) {
        right += letter.at(*block, k) == letter_of(block->index[k]) &&
                 vector.at(*block, k) == vector_of(block->index[k]);
      }
    }
    EXPECT_EQ(right, 2048);
  }
}

TEST(Columns, CarryGroupsMoleculesAndBonds) {
  const Plan plan = parse_deck(
      "system.chains = {count = 100, length = 20, density = 0.8, layout = 'lattice'}\n"
      "system.temperature = 1\nbonds.k = 1\nstage = [{steps = 0}]",
      "chains.toml");
  Team team(2);
  StateRegistry registry;
  Domain domain(plan.system, team, registry);
  const Group thirds(2000, [](std::size_t place) { return place % 3 == 0; });
  const std::size_t links = carry_links(domain), molecules = carry_molecules(domain);
  Members::carry(thirds, domain);

  for (int sort = 0; sort < 4; ++sort) {
    domain.for_each_block([](Block& block, int) {
      for (std::size_t k = 0; k < block.size(); ++k) block.position[k] += block.velocity[k];
    });
    domain.sort({3, 64, 100}, {SizeClasses(), 8, 0.1});
    ASSERT_GT(domain.blocks().size(), 10);
    std::set<std::int64_t> members;
    for (const auto& block : domain.blocks()) {
      Members(thirds, domain, *block).for_each([&](std::size_t k) {
        members.insert(block->index[k]);
      });
      Column& lists = block->columns[links];
      for (std::size_t k = 0; k < block->size(); ++k) {
        const std::int64_t place = block->index[k];
        ASSERT_EQ(block->columns[molecules].as<std::int64_t>()[k], place / 20 + 1);
        std::vector<std::int64_t> partners, expected;
        for (std::size_t n = lists.first[k]; n < lists.first[k + 1]; ++n)
          partners.push_back(lists.as<Link>()[n].partner);
        if (place % 20 > 0) expected.push_back(place - 1);
        if (place % 20 < 19) expected.push_back(place + 1);
        ASSERT_EQ(partners, expected);
      }
    }
    EXPECT_EQ(members.size(), 667);
    EXPECT_TRUE(std::ranges::all_of(members, [](std::int64_t place) { return place % 3 == 0; }));
  }
}

}  // namespace
}  // namespace loup
