#include "dynamics/recentring.hpp"

#include "dynamics/motion.hpp"

namespace loup {

void Recentring::apply(const Domain& domain, Motion& motion) const {
  const Box& box = domain.box();
  const auto centre = domain.sum_blocks<VectorMean>([&](const Block& block, int) {
    VectorMean part;
    Members(group, box, block).for_each([&](std::size_t k) {
      const double mass = motion.mobility().mass(block.type[k]);
      part += {mass * box.unwrapped(block.position[k], block.image[k]), mass};
    });
    return part;
  });
  if (centre.weight == 0) return;
  Vec3 shift;
  for (int k = 0; k < box.dimension; ++k) {
    const double target = in_fractions[k] ? box.origin[k] + place[k] * box.edges[k] : place[k];
    shift[k] = axes[k] ? target - centre.mean()[k] : 0;
  }
  motion.move([&](Block& block, int) {
    Members(shifted, box, block).for_each([&](std::size_t k) { block.position[k] += shift; });
  });
}

}  // namespace loup
