#pragma once

#include <memory>
#include <vector>

#include "particles/domain.hpp"
#include "system/bond_graph.hpp"

namespace loup {

/// For each particle, the bonded ones from which it feels no pair force. These lists travel with
/// it.
class ExcludedPartners {
 public:
  ExcludedPartners(const Domain& domain, ExclusionRule rule);

  [[nodiscard]] bool empty() const { return rule_ == nullptr; }

  /// Sends the lists to the particles, unless they have them. It must come before for_each().
  /// Collective.
  void carry();

  /// Calls `visit(place in the topology)` for each partner of particle `k`.
  template <class Visit>
  void for_each(const Block& block, std::size_t k, const Visit& visit) const {
    Column& column = block.columns[column_];
    if (are_links_) {
      for (const Link& link : column.list<Link>(k)) visit(link.partner);
    } else {
      for (const std::int64_t partner : column.list<std::int64_t>(k)) visit(partner);
    }
  }

 private:
  const Domain& domain_;
  std::shared_ptr<const ExclusionRule> rule_;  // null if nothing is excluded
  bool are_links_;  // just the partners of bonds are excluded, so the bonds' own column serves
  std::size_t column_ = 0;
};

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

  /// Comes before a round of find(). Collective.
  void prepare() { partners_.carry(); }

  /// The pairs among a block's particles and later sites, in order of particle.
  [[nodiscard]] std::vector<Mask> find(const Block& block) const;

 private:
  const Domain& domain_;
  ExcludedPartners partners_;
  double skin_;
};

/// Masks those of a block's undecided images that are now the nearest, and lets the others act.
/// It comes before the forces, once the positions of the block's ghosts are up to date.
void decide_exclusions(Block& block, const Box& box);

}  // namespace loup
