#include "system/chains.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/random.hpp"
#include "system/slicing.hpp"

namespace loup {
namespace {

/// The least distance between second neighbours, in bond lengths. It gives a walk about the size
/// that a bead-spring chain has in its melt (Kremer and Grest 1990).
constexpr double kLeastFold = 1.05;

double edge_of(const Chains& chains) {
  return std::cbrt(static_cast<double>(chains.count * chains.length) / chains.density);
}

/// The side of the smallest cubic lattice with a site for each particle.
std::int64_t least_side(const Chains& chains) {
  std::int64_t side = 1;
  while (side * side * side < chains.count * chains.length) ++side;
  return side;
}

/// Makes the system's particles and bonds, but not their positions.
System link_up(const Chains& chains) {
  const double edge = edge_of(chains);
  const std::int64_t count = chains.count * chains.length;
  const bool is_sliced = ranks::count() > 1;
  const ranks::Slice held = held_of(count, is_sliced);
  System system{.topology = {.types = {ParticleType()},
                             .id = Sequence<std::int64_t>::in_steps(count, 1, 1),
                             .type = Sequence<std::int32_t>::in_steps(held.size(), 0, 0),
                             .bond_types = 1,
                             .is_sliced = is_sliced},
                .box = {.edges = {edge, edge, edge}}};
  Topology& topology = system.topology;
  topology.molecule.reserve(held.size());
  for (auto p = static_cast<std::int64_t>(held.begin); std::cmp_less(p, held.end); ++p)
    topology.molecule.push_back(p / chains.length + 1);
  const ranks::Slice bonds = held_of(count - chains.count, is_sliced);
  topology.bonds.reserve(bonds.size());
  for (auto n = static_cast<std::int64_t>(bonds.begin); std::cmp_less(n, bonds.end); ++n) {
    const std::int64_t p = n + n / (chains.length - 1);  // the last bead of a chain begins no bond
    topology.bonds.push_back({{p, p + 1}});
  }
  note_other_slices(topology);
  system.position.reserve(held.size());
  return system;
}

/// The site after `steps` along a path that runs to and fro through the rows of each layer.
Vec3 snake_site(std::int64_t steps, std::int64_t side) {
  Vec3 site;
  for (double& coordinate : site) {
    const std::int64_t along = steps % side;
    steps /= side;
    coordinate = static_cast<double>(steps % 2 == 0 ? along : side - 1 - along);
  }
  return site;
}

}  // namespace

System build_random_chains(const Chains& chains, std::uint64_t seed) {
  const Random random(seed, Purpose::kChains);
  System system = link_up(chains);
  const ranks::Slice held = system.held();
  const auto first = static_cast<std::int64_t>(held.begin);
  Vec3 position, heading;
  for (std::int64_t p = first - first % chains.length; std::cmp_less(p, held.end); ++p) {
    const std::int64_t bead = p % chains.length;
    if (bead == 0) {
      position = random.uniform(p + 1) * edge_of(chains);
    } else {
      const Vec3 before = heading;
      std::int64_t attempt = 0;
      do {
        heading = random.normal(p + 1, attempt++);
        heading *= 1 / norm(heading);
      } while (bead > 1 && norm(before + heading) < kLeastFold);
      position += chains.bond_length * heading;
    }
    if (held.contains(p)) system.position.push_back(position);
  }
  return system;
}

System build_lattice_chains(const Chains& chains) {
  const double edge = edge_of(chains);
  const auto fitting = static_cast<std::int64_t>(std::min(edge / chains.bond_length, 1e6));
  const std::int64_t side = std::max(fitting, least_side(chains));
  const std::int64_t sites = side * side * side;
  // The path turns in the middle of the box, and so runs through its faces.
  const Vec3 corner = 0.5 * Vec3(edge, edge, edge);
  System system = link_up(chains);
  const ranks::Slice held = system.held();
  for (auto p = static_cast<std::int64_t>(held.begin); std::cmp_less(p, held.end); ++p) {
    const std::int64_t chain = p / chains.length;
    // Spare sites are shared out between the chains.
    const std::int64_t first =
        chain * (sites / chains.count) + chain * (sites % chains.count) / chains.count;
    system.position.push_back(chains.bond_length * snake_site(first + p % chains.length, side) -
                              corner);
  }
  return system;
}

double longest_lattice_bond(const Chains& chains) {
  return edge_of(chains) / static_cast<double>(least_side(chains));
}

}  // namespace loup
