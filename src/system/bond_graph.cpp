#include "system/bond_graph.hpp"

namespace loup {
namespace {

bool is_excluded_type(std::int64_t type, const ExclusionRule& rule) {
  return std::ranges::count(rule.bond_types, type) > 0;
}

}  // namespace

ExclusionRule ExclusionRule::with_weights(const std::array<double, 3>& all) {
  ExclusionRule rule;
  for (std::size_t k = 0; k < all.size(); ++k) {
    rule.links_apart[k] = all[k] < 1;
    rule.weights[k] = all[k] < 1 ? all[k] : 0;
  }
  return rule;
}

int ExclusionRule::depth() const {
  return static_cast<int>(links_apart.rend() -
                          std::find(links_apart.rbegin(), links_apart.rend(), true));
}

int ExclusionRule::links_throughout(const Topology& topology) const {
  if (topology.bond_count() == 0) return 0;
  if (links_apart[0])
    return static_cast<int>(std::ranges::find(links_apart, false) - links_apart.begin());
  const auto keeps_pair_force = [&](const Bond& bond) {
    return !is_excluded_type(bond.type, *this);
  };
  return ranks::any(std::ranges::any_of(topology.bonds, keeps_pair_force)) ? 0 : 1;
}

Lists<Link> links_by_particle(const Topology& topology) {
  return lists_by_member<Link>(topology, topology.bonds, 2, [&](std::size_t n, std::size_t end) {
    return Link{topology.bonds[n].ends[1 - end], topology.bonds[n].type};
  });
}

BondGraph::BondGraph(const Topology& topology, int depth)
    : held_(topology.held()), links_(links_by_particle(topology)) {
  for (int reached = 1; reached < depth && topology.is_sliced; ++reached)
    fetch_links_of_partners(topology.size());
}

/// Lets the graph reach one bond further into the slices of other ranks.
void BondGraph::fetch_links_of_partners(std::size_t particles) {
  std::vector<std::int64_t> wanted;
  for (const auto [partner, type] : links_.items) {
    if (!held_.contains(partner) &&
        far_lists_.emplace(partner, links_.size() + wanted.size()).second)
      wanted.push_back(partner);
  }
  ranks::Mail answers = ranks::ask_slices(
      particles, wanted, [&](std::int64_t place, Message& to) { to.put_array(links_of(place)); });
  for (const std::int64_t place : wanted)
    links_.push_back(answers[ranks::rank_with(place, particles)].view_array<Link>());
}

void BondGraph::find_excluded(std::int64_t particle, const ExclusionRule& rule,
                              std::vector<std::int64_t>& found) const {
  const auto add = [&](std::int64_t other) {
    if (other != particle && std::ranges::find(found, other) == found.end()) found.push_back(other);
  };
  // Breadth first: those that are n + 1 bonds away lie from shells[n] to shells[n + 1].
  found.clear();
  std::array<std::ptrdiff_t, 4> shells{};
  const int depth = rule.depth();
  for (int n = 0; n < depth; ++n) {
    const auto step_from = [&](std::int64_t from) {
      for (const Link& link : links_of(from)) add(link.partner);
    };
    if (n == 0) step_from(particle);
    for (std::ptrdiff_t k = n > 0 ? shells[n - 1] : 0; k < shells[n]; ++k) step_from(found[k]);
    shells[n + 1] = std::ssize(found);
  }
  for (int n = depth; n-- > 0;) {
    if (!rule.links_apart[n]) found.erase(found.begin() + shells[n], found.begin() + shells[n + 1]);
  }
  if (rule.bond_types.empty()) return;
  for (const Link& link : links_of(particle)) {
    if (is_excluded_type(link.type, rule)) add(link.partner);
  }
}

}  // namespace loup
