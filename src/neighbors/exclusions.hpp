#pragma once

#include <vector>

#include "neighbors/domain.hpp"

namespace loup {

/// Finds the pairs of bonded particles that feel no pair force from each other.
/// Only the nearest image of a partner is excluded. That is judged by the reference positions, so
/// along a periodic axis partners must stay closer than half the box less the skin.
class Exclusions {
 public:
  /// One excluded pair, as a block sees it.
  struct Mask {
    std::size_t particle;
    std::size_t site;
  };

  Exclusions(Domain& domain, ExclusionRule rule);

  /// The pairs among a block's particles and later sites, in order of particle.
  [[nodiscard]] std::vector<Mask> find(const Block& block) const;

 private:
  [[nodiscard]] std::vector<BondGraph::Link> excluded_from(const Block& block) const;

  const Domain& domain_;
  ExclusionRule rule_;
};

}  // namespace loup
