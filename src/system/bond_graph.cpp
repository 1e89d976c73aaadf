#include "system/bond_graph.hpp"

#include <algorithm>
#include <numeric>

namespace loup {

BondGraph::BondGraph(std::span<const ParticlePair> pairs, std::size_t particles) {
  if (pairs.empty()) return;
  first_.resize(particles + 1);
  for (const ParticlePair& pair : pairs) {
    for (const std::int64_t end : pair) ++first_[end];
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  links_.resize(first_.back());
  for (std::int64_t number = std::ssize(pairs) - 1; number >= 0; --number) {
    const auto [a, b] = pairs[number];
    links_[--first_[a]] = {b, number};
    links_[--first_[b]] = {a, number};
  }
}

std::vector<ParticlePair> BondGraph::pairs_within(int links) const {
  std::vector<ParticlePair> pairs;
  std::vector<std::int64_t> reached;
  for (std::int64_t start = 0; start + 1 < std::ssize(first_); ++start) {
    reached.assign(1, start);
    for (int depth = 0; depth < links; ++depth) {
      for (std::size_t k = 0, count = reached.size(); k < count; ++k) {
        for (const Link& link : of(reached[k])) reached.push_back(link.partner);
      }
      std::sort(reached.begin(), reached.end());
      reached.erase(std::unique(reached.begin(), reached.end()), reached.end());
    }
    for (const std::int64_t other : reached) {
      if (other > start) pairs.push_back({start, other});
    }
  }
  return pairs;
}

}  // namespace loup
