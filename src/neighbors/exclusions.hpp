#pragma once

#include <vector>

#include "particles/domain.hpp"

namespace loup {

/// Finds the pairs of bonded particles that feel no pair force from each other.
///
/// Only the nearest image of a partner is excluded. In a thin box two images can be about equally
/// near, and which is nearer can change before the next build. Such images are "undecided" in the
/// list, and decide_exclusions() settles them at each step.
class Exclusions {
 public:
  /// One excluded pair, as a block sees it.
  struct Mask {
    std::size_t particle;
    std::size_t site;
    bool is_undecided;
  };

  Exclusions(Domain& domain, ExclusionRule rule, double skin);

  /// The pairs among a block's particles and later sites, in order of particle.
  [[nodiscard]] std::vector<Mask> find(const Block& block) const;

 private:
  [[nodiscard]] std::vector<BondGraph::Link> excluded_from(const Block& block) const;

  const Domain& domain_;
  ExclusionRule rule_;
  double skin_;
};

/// Masks those of a block's undecided images that are now the nearest, and lets the others act.
/// It comes before the forces, once the positions of the block's ghosts are up to date.
void decide_exclusions(Block& block, const Box& box);

}  // namespace loup
