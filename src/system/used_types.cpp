#include "system/used_types.hpp"

#include <algorithm>
#include <utility>

namespace loup {

std::vector<bool> types_in_use(const Topology& topology) {
  std::vector<std::int64_t> is_used(topology.types.size());
  std::size_t unseen = is_used.size();
  for (std::size_t k = 0; k < topology.type.size() && unseen > 0; ++k) {
    if (std::exchange(is_used[topology.type[k]], 1) == 0) --unseen;
  }
  if (topology.is_sliced) ranks::sum(is_used);
  return {is_used.begin(), is_used.end()};
}

std::vector<std::int64_t> count_types(const Topology& topology, const Group& group) {
  std::vector<std::int64_t> counts(topology.types.size());
  const ranks::Slice own = ranks::slice_of(topology.size());
  for (std::size_t p = own.begin, k = p - topology.held().begin; p < own.end; ++p, ++k) {
    if (group.contains(p)) ++counts[topology.type[k]];
  }
  ranks::sum(counts);
  return counts;
}

double total_mass(const Topology& topology) {
  const std::vector<std::int64_t> counts = count_types(topology);
  double mass = 0;
  for (std::size_t type = 0; type < counts.size(); ++type)
    mass += static_cast<double>(counts[type]) * topology.types[type].mass.value();
  return mass;
}

std::vector<double> masses_for_all_types(std::vector<double> listed, const Topology& topology) {
  if (listed.empty()) return listed;
  const std::vector<bool> is_used = types_in_use(topology);
  if (std::count(is_used.begin(), is_used.end(), true) != std::ssize(listed)) return listed;
  std::vector<double> masses(is_used.size());
  for (std::size_t type = 0, next = 0; type < masses.size(); ++type)
    masses[type] = is_used[type] ? listed[next++] : topology.types[type].mass.value_or(1);
  return masses;
}

}  // namespace loup
