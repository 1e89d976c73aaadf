#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "system/system.hpp"

namespace loup {

/// Two places in the topology.
using ParticlePair = std::array<std::int64_t, 2>;

/// Which bonded particles feel no pair force from each other.
struct ExclusionRule {
  std::array<bool, 3> links_apart{};     // those whose shortest path has one, two or three bonds,
  std::vector<std::int64_t> bond_types;  // and the ends of the bonds of these types

  /// The most bonds that can lie between two particles whose pair force is excluded.
  [[nodiscard]] int depth() const;
  [[nodiscard]] bool empty() const { return depth() == 0 && bond_types.empty(); }

  /// Up to how many bonds apart it excludes every pair of `topology`.
  [[nodiscard]] int links_throughout(const Topology& topology) const;
};

/// The bonds of each particle.
class BondGraph {
 public:
  /// The topology must outlive it.
  explicit BondGraph(const Topology& topology);

  [[nodiscard]] bool empty() const { return bonds_.empty(); }

  /// The indices of a particle's bonds in the topology's list, in rising order.
  [[nodiscard]] std::span<const std::size_t> bonds_of(std::int64_t particle) const {
    if (empty()) return {};
    return {numbers_.data() + first_[particle], numbers_.data() + first_[particle + 1]};
  }

  [[nodiscard]] std::int64_t partner(std::int64_t particle, std::size_t bond) const {
    return bonds_[bond].ends[0] ^ bonds_[bond].ends[1] ^ particle;
  }

  /// One end of a bond.
  struct Link {
    std::size_t particle;  // its place in the list that was asked about
    std::size_t bond;
    std::int64_t partner;
  };

  /// By particle, and then in the order of the bonds.
  [[nodiscard]] std::vector<Link> links_of(std::span<const std::int64_t> particles) const;

  /// Replaces `found` with the particles whose pair force on this one `rule` excludes, each once.
  void find_excluded(std::int64_t particle, const ExclusionRule& rule,
                     std::vector<std::int64_t>& found) const;

 private:
  std::span<const Bond> bonds_;
  std::vector<std::size_t> first_;  // each particle's place in numbers_, then its size
  std::vector<std::size_t> numbers_;
};

}  // namespace loup
