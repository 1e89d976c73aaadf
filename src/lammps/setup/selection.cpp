#include "lammps/setup/selection.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "lammps/fail.hpp"

namespace loup::lammps {

std::vector<std::size_t> places_of(const Group& group, std::size_t atoms) {
  std::vector<std::size_t> places;
  for (std::size_t p = 0; p < atoms; ++p) {
    if (group.contains(p)) places.push_back(p);
  }
  return places;
}

Group whole_molecules(const Topology& topology, const Group& group) {
  const std::vector<std::int64_t>& molecule = topology.molecule;
  if (molecule.empty()) return group;
  std::set<std::int64_t> hit;
  for (const std::size_t p : places_of(group, topology.size())) hit.insert(molecule[p]);
  hit.erase(0);
  return {topology.size(),
          [&](std::size_t p) { return group.contains(p) || hit.contains(molecule[p]); }};
}

double fraction_of(const Argument& argument, std::size_t k) {
  if (argument.not_negative(k) > 1) fail("{} asks for more atoms than there are", argument.name);
  return argument.real(k);
}

std::size_t share_of(std::size_t count, const Argument& fraction, std::size_t k) {
  return whole(fraction_of(fraction, k) * static_cast<double>(count));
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

}  // namespace loup::lammps
