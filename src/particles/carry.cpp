#include "particles/carry.hpp"

#include "system/bond_graph.hpp"

namespace loup {
namespace {

// These own the columns that copy a part of the topology, which lasts as long as any domain.
const auto kOwnerOfLinks = std::make_shared<const char>();
const auto kOwnerOfMolecules = std::make_shared<const char>();
const auto kOwnerOfDiameters = std::make_shared<const char>();

}  // namespace

std::size_t carry_links(const Domain& domain) {
  return carry_lists<Link>(domain, kOwnerOfLinks,
                           [&topology = domain.topology()] { return links_by_particle(topology); });
}

std::size_t carry_molecules(const Domain& domain) {
  return carry<std::int64_t>(
      domain, kOwnerOfMolecules,
      [&topology = domain.topology()](std::size_t place) { return topology.molecule_at(place); });
}

std::size_t carry_diameters(const Domain& domain) {
  return carry<double>(
      domain, kOwnerOfDiameters,
      [&topology = domain.topology()](std::size_t place) { return topology.diameter_at(place); });
}

}  // namespace loup
