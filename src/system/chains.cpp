#include "system/chains.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "system/edit.hpp"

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

System link_up(const Chains& chains, const std::vector<Vec3>& positions) {
  const double edge = edge_of(chains);
  System system{.box = {.edges = {edge, edge, edge}}};
  add_particles(system, positions);
  Topology& topology = system.topology;
  topology.bond_types = 1;
  for (std::int64_t p = 0; p < std::ssize(positions); ++p) {
    topology.molecule.push_back(p / chains.length + 1);
    if (p % chains.length > 0) topology.bonds.push_back({{p - 1, p}});
  }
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
  std::vector<Vec3> positions(chains.count * chains.length);
  Vec3 heading;
  for (std::int64_t p = 0; p < std::ssize(positions); ++p) {
    const std::int64_t bead = p % chains.length;
    if (bead == 0) {
      positions[p] = random.uniform(p + 1) * edge_of(chains);
      continue;
    }
    const Vec3 before = heading;
    std::int64_t attempt = 0;
    do {
      heading = random.normal(p + 1, attempt++);
      heading *= 1 / norm(heading);
    } while (bead > 1 && norm(before + heading) < kLeastFold);
    positions[p] = positions[p - 1] + chains.bond_length * heading;
  }
  return link_up(chains, positions);
}

System build_lattice_chains(const Chains& chains) {
  const double edge = edge_of(chains);
  const auto fitting = static_cast<std::int64_t>(std::min(edge / chains.bond_length, 1e6));
  const std::int64_t side = std::max(fitting, least_side(chains));
  const std::int64_t sites = side * side * side;
  // The path turns in the middle of the box, and so runs through its faces.
  const Vec3 corner = 0.5 * Vec3(edge, edge, edge);
  std::vector<Vec3> positions;
  for (std::int64_t chain = 0; chain < chains.count; ++chain) {
    // Spare sites are shared out between the chains.
    const std::int64_t first =
        chain * (sites / chains.count) + chain * (sites % chains.count) / chains.count;
    for (std::int64_t bead = 0; bead < chains.length; ++bead)
      positions.push_back(chains.bond_length * snake_site(first + bead, side) - corner);
  }
  return link_up(chains, positions);
}

double longest_lattice_bond(const Chains& chains) {
  return edge_of(chains) / static_cast<double>(least_side(chains));
}

}  // namespace loup
