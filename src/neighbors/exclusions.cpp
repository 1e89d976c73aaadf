#include "neighbors/exclusions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "particles/carry.hpp"

namespace loup {
namespace {

/// A hash table of a block's ghosts by particle. A particle may have several, as periodic images.
class GhostTable {
 public:
  explicit GhostTable(const Block& block)
      : bits_(static_cast<int>(std::bit_width(block.ghosts.size())) + 1),
        last_(std::size_t{1} << bits_, kNone),
        entries_(block.ghosts.size()) {
    for (const GhostRun& run : block.ghost_runs) {
      for (std::size_t g = run.begin; g < run.end; ++g) {
        const std::int64_t index = run.owner->index[block.ghosts[g]];
        entries_[g] = {index, &run,
                       std::exchange(last_[bucket_of(index)], static_cast<std::uint32_t>(g))};
      }
    }
  }

  /// Calls `visit(place among the ghosts, run)`.
  template <class Visit>
  void for_each_ghost_of(std::int64_t index, const Visit& visit) const {
    for (std::uint32_t g = last_[bucket_of(index)]; g != kNone; g = entries_[g].before) {
      if (entries_[g].index == index) visit(g, *entries_[g].run);
    }
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  struct Entry {
    std::int64_t index;
    const GhostRun* run;
    std::uint32_t before;  // in its bucket
  };

  [[nodiscard]] std::size_t bucket_of(std::uint64_t index) const {
    return index * 0x9E3779B97F4A7C15 >> (64 - bits_);
  }

  int bits_;
  std::vector<std::uint32_t> last_;  // of each bucket
  std::vector<Entry> entries_;
};

Vec3 reference_of(const Block& block, std::size_t k) {
  const auto& [x, y, z] = block.reference;
  return block.centre + Vec3(x[k], y[k], z[k]);
}

/// How far a separation reaches beyond half the box, along the periodic axis where that is most.
/// It is negative for the nearest image.
double beyond_half_box(const Vec3& apart, const Box& box) {
  double most = -HUGE_VAL;
  for (int k = 0; k < 3; ++k) {
    if (box.periodic[k]) most = std::max(most, std::abs(apart[k]) - box.edges[k] / 2);
  }
  return most;
}

}  // namespace

ExcludedPartners::ExcludedPartners(const Domain& domain, ExclusionRule rule)
    : domain_(domain), are_links_(rule.depth() == 1) {
  if (domain.topology().bond_count() > 0 && !rule.empty())
    rule_ = std::make_shared<const ExclusionRule>(std::move(rule));
}

void ExcludedPartners::carry() {
  if (empty()) return;
  const auto make_lists = [&topology = domain_.topology(), &rule = *rule_] {
    const BondGraph graph(topology, rule.depth());
    const ranks::Slice held = topology.held();
    Lists<std::int64_t> lists;
    std::vector<std::int64_t> partners;
    for (std::size_t place = held.begin; place < held.end; ++place) {
      graph.find_excluded(static_cast<std::int64_t>(place), rule, partners);
      lists.push_back(partners);
    }
    return lists;
  };
  column_ =
      are_links_ ? carry_links(domain_) : carry_lists<std::int64_t>(domain_, rule_, make_lists);
}

Exclusions::Exclusions(Domain& domain, ExclusionRule rule, double skin)
    : domain_(domain), partners_(domain, std::move(rule)), skin_(skin) {
  if (!partners_.empty()) domain.track_places();
}

std::vector<Exclusions::Mask> Exclusions::find(const Block& block) const {
  if (partners_.empty()) return {};
  struct Excluded {
    std::size_t particle;
    std::int64_t partner;
    Domain::Place place;
  };
  std::vector<Excluded> pairs;
  pairs.reserve(2 * block.size());
  for (std::size_t k = 0; k < block.size(); ++k)
    partners_.for_each(block, k, [&](std::int64_t partner) { pairs.push_back({k, partner}); });
  // Each look-up is likely to miss the cache. In a loop of its own, its misses overlap.
  for (Excluded& pair : pairs) pair.place = domain_.place(pair.partner);

  const GhostTable ghosts(block);
  const bool sees_itself = std::ranges::count(block.ghost_runs, &block, &GhostRun::owner) > 0;
  std::vector<Mask> masks;
  masks.reserve(pairs.size());
  // Until the next build, a separation stays within one skin of that of the references. The rest of
  // the margin is for their rounding.
  const double margin = 1.1 * skin_;
  for (const Excluded& pair : pairs) {
    const std::size_t k = pair.particle;
    const auto mask_if_nearest = [&](std::size_t site, const Vec3& place) {
      const double beyond = beyond_half_box(place - reference_of(block, k), domain_.sorted_box());
      if (beyond < margin) masks.push_back({k, site, beyond > -margin});
    };
    if (pair.place.block == &block) {
      if (pair.place.k > k) mask_if_nearest(pair.place.k, reference_of(block, pair.place.k));
      if (!sees_itself) continue;
    }
    ghosts.for_each_ghost_of(pair.partner, [&](std::size_t g, const GhostRun& run) {
      mask_if_nearest(block.first_ghost + g, reference_of(*run.owner, block.ghosts[g]) + run.shift);
    });
  }
  return masks;
}

void decide_exclusions(Block& block, const Box& box) {
  for (const auto& [particle, site, entry, lane] : block.list.undecided) {
    Vec3 partner;
    Image turns{};
    if (site < block.first_ghost) {
      partner = block.position[site];
    } else {
      const std::size_t ghost = site - block.first_ghost;
      const GhostRun& run = *std::ranges::upper_bound(block.ghost_runs, ghost, {}, &GhostRun::end);
      partner = run.owner->position[block.ghosts[ghost]];
      turns = run.turns;
    }
    // The partner's other image may be a ghost of another block. Both blocks start from the same
    // unshifted separation, up to its sign, so exactly one image is masked even if both are equally
    // near.
    const Vec3 apart = partner - block.position[particle];
    const bool is_nearest =
        beyond_half_box(box.unwrapped(apart, turns) - box.nearest_image(apart), box) < 0;
    std::uint16_t& lanes = block.list.masked[entry].lanes;
    lanes = is_nearest ? lanes & ~(1U << lane) : lanes | 1U << lane;
  }
}

}  // namespace loup
