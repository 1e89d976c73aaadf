#pragma once

#include <span>
#include <vector>

#include "core/box.hpp"
#include "neighbors/block.hpp"
#include "system/bond_graph.hpp"

namespace loup {

/// Pairs of particles that feel no pair force from each other, such as bonded ones.
/// Only the nearest image of a partner is excluded. That is judged by the reference positions, so
/// along a periodic axis partners must stay closer than half the box less the skin.
class Exclusions {
 public:
  /// One excluded pair, as a block sees it.
  struct Mask {
    std::size_t particle;
    std::size_t site;
  };

  Exclusions() = default;

  Exclusions(std::span<const ParticlePair> pairs, std::size_t particles)
      : partners_(pairs, particles) {}

  /// The pairs among a block's particles and later sites, in order of particle.
  [[nodiscard]] std::vector<Mask> find(const Block& block, const Box& box) const;

 private:
  BondGraph partners_;
};

}  // namespace loup
