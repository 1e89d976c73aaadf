#include "system/selection.hpp"

#include <algorithm>
#include <utility>

namespace loup {

std::vector<std::size_t> places_of(const Group& group, std::size_t particles) {
  const ranks::Slice own = ranks::slice_of(particles);
  std::vector<std::size_t> places;
  for (std::size_t p = own.begin; p < own.end; ++p) {
    if (group.contains(p)) places.push_back(p);
  }
  return ranks::gather(std::move(places));
}

Group whole_molecules(const Topology& topology, const Group& group) {
  if (!topology.has_molecules()) return group;
  const ranks::Slice own = ranks::slice_of(topology.size());
  std::vector<std::int64_t> hit;
  for (std::size_t p = own.begin; p < own.end; ++p) {
    const std::int64_t molecule = topology.molecule_at(p);
    if (group.contains(p) && molecule != 0 && (hit.empty() || hit.back() != molecule))
      hit.push_back(molecule);
  }
  hit = ranks::gather(std::move(hit));
  std::ranges::sort(hit);
  return {topology.size(), [&](std::size_t p) {
            return group.contains(p) || std::ranges::binary_search(hit, topology.molecule_at(p));
          }};
}

std::vector<std::size_t> draw_lots(const std::vector<std::size_t>& places, std::size_t count,
                                   const std::function<double(std::size_t)>& lot) {
  std::vector<std::pair<double, std::size_t>> lots;
  lots.reserve(places.size());
  for (const std::size_t p : places) lots.emplace_back(lot(p), p);
  std::ranges::sort(lots);
  std::vector<std::size_t> drawn(count);
  for (std::size_t k = 0; k < count; ++k) drawn[k] = lots[k].second;
  std::ranges::sort(drawn);
  return drawn;
}

}  // namespace loup
