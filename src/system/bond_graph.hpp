#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "system/system.hpp"

namespace loup {

/// Two places in the topology.
using ParticlePair = std::array<std::int64_t, 2>;

/// The links of each particle.
class BondGraph {
 public:
  struct Link {
    std::int64_t partner;
    std::int64_t number;  // of the pair that made it
  };

  BondGraph() = default;
  BondGraph(std::span<const ParticlePair> pairs, std::size_t particles);

  [[nodiscard]] bool empty() const { return links_.empty(); }

  /// In the order of the pairs. The graph must not be empty.
  [[nodiscard]] std::span<const Link> of(std::int64_t particle) const {
    return {links_.data() + first_[particle], links_.data() + first_[particle + 1]};
  }

  /// All pairs that at most `links` links join, each once.
  [[nodiscard]] std::vector<ParticlePair> pairs_within(int links) const;

 private:
  std::vector<std::size_t> first_;  // each particle's place in links_, then their number
  std::vector<Link> links_;
};

}  // namespace loup
