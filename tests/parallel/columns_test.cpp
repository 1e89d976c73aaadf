#include <gtest/gtest.h>

#include "particles/particle_column.hpp"
#include "support/engine.hpp"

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
    domain.sort({3, 64, 100}, 8, 0.1);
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

}  // namespace
}  // namespace loup
