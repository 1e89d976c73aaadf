#include "system/used_types.hpp"

#include <algorithm>

namespace loup {

std::vector<bool> types_in_use(const Topology& topology) {
  std::vector<bool> is_used(topology.types.size());
  std::size_t unseen = is_used.size();
  for (std::size_t p = 0; p < topology.size() && unseen > 0; ++p) {
    if (!is_used[topology.type[p]]) --unseen;
    is_used[topology.type[p]] = true;
  }
  return is_used;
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
