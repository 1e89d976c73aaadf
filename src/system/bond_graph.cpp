#include "system/bond_graph.hpp"

#include <algorithm>
#include <numeric>

namespace loup {
namespace {

bool has_excluded_type(const Bond& bond, const ExclusionRule& rule) {
  return std::ranges::count(rule.bond_types, bond.type) > 0;
}

}  // namespace

int ExclusionRule::depth() const {
  return static_cast<int>(links_apart.rend() -
                          std::find(links_apart.rbegin(), links_apart.rend(), true));
}

int ExclusionRule::links_throughout(const Topology& topology) const {
  if (topology.bonds.empty()) return 0;
  if (links_apart[0])
    return static_cast<int>(std::ranges::find(links_apart, false) - links_apart.begin());
  const auto is_excluded = [&](const Bond& bond) { return has_excluded_type(bond, *this); };
  return std::ranges::all_of(topology.bonds, is_excluded) ? 1 : 0;
}

BondGraph::BondGraph(const Topology& topology) : bonds_(topology.bonds) {
  if (empty()) return;
  first_.resize(topology.size() + 1);
  for (const Bond& bond : bonds_) {
    for (const std::int64_t end : bond.ends) ++first_[end];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  numbers_.resize(first_.back());
  for (std::size_t number = bonds_.size(); number-- > 0;) {
    for (const std::int64_t end : bonds_[number].ends) numbers_[--first_[end]] = number;
  }
}

/// Each look-up is likely to miss the cache. In a loop of its own, its misses overlap.
std::vector<BondGraph::Link> BondGraph::links_of(std::span<const std::int64_t> particles) const {
  std::size_t count = 0;
  for (const std::int64_t particle : particles) count += bonds_of(particle).size();
  std::vector<Link> links(count);
  Link* next = links.data();
  for (std::size_t k = 0; k < particles.size(); ++k) {
    for (const std::size_t bond : bonds_of(particles[k])) *next++ = {k, bond};
  }
  for (Link& link : links) link.partner = partner(particles[link.particle], link.bond);
  return links;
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
      for (const std::size_t bond : bonds_of(from)) add(partner(from, bond));
    };
    if (n == 0) step_from(particle);
    for (std::ptrdiff_t k = n > 0 ? shells[n - 1] : 0; k < shells[n]; ++k) step_from(found[k]);
    shells[n + 1] = std::ssize(found);
  }
  for (int n = depth; n-- > 0;) {
    if (!rule.links_apart[n]) found.erase(found.begin() + shells[n], found.begin() + shells[n + 1]);
  }
  if (rule.bond_types.empty()) return;
  for (const std::size_t bond : bonds_of(particle)) {
    if (has_excluded_type(bonds_[bond], rule)) add(partner(particle, bond));
  }
}

}  // namespace loup
