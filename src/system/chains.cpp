#include "system/chains.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "system/chain_walks.hpp"
#include "system/slicing.hpp"

namespace loup {
namespace {

/// The side of the smallest cubic lattice with a site for each particle.
std::int64_t least_side(const Chains& chains) {
  std::int64_t side = 1;
  while (side * side * side < chains.particles()) ++side;
  return side;
}

/// The runs of `members` particles in a row that a chain has. For 1 these are its particles, for 2
/// its bonds, and so on.
std::int64_t runs_in(const Chains& chains, std::int64_t length, std::int64_t members) {
  if (length < members) return 0;
  return chains.are_rings ? length : length - members + 1;
}

/// Calls `visit(chain, first particle of the run within it)` for those runs that this rank holds.
template <class Visit>
void for_each_held_run(const Chains& chains, std::int64_t members, const Visit& visit) {
  std::int64_t total = 0;
  for (const auto [count, length] : chains.batches)
    total += count * runs_in(chains, length, members);
  const ranks::Slice held = held_of(total, ranks::count() > 1);
  std::int64_t chains_before = 0, particles_before = 0, runs_before = 0;
  for (const auto [count, length] : chains.batches) {
    const std::int64_t each = runs_in(chains, length, members);
    const std::int64_t end =
        std::min(count * each, static_cast<std::int64_t>(held.end) - runs_before);
    for (std::int64_t n =
             std::max<std::int64_t>(0, static_cast<std::int64_t>(held.begin) - runs_before);
         n < end; ++n)
      visit(ChainPlace{chains_before + n / each, particles_before + n / each * length, length},
            n % each);
    chains_before += count;
    particles_before += count * length;
    runs_before += count * each;
  }
}

void assign_block_types(const Chains& chains, Topology& topology) {
  std::vector<std::int64_t> ends;  // of the blocks, within their pattern
  std::int32_t types = 1;
  for (const auto [type, length] : chains.blocks) {
    ends.push_back(length + (ends.empty() ? 0 : ends.back()));
    types = std::max(types, type + 1);
  }
  topology.types.resize(types + (chains.graft_axis ? 1 : 0));
  if (topology.types.size() == 1) {
    topology.type = Sequence<std::int32_t>::in_steps(topology.held().size(), 0, 0);
    return;
  }
  for_each_held_run(chains, 1, [&](const ChainPlace&, std::int64_t bead) {
    const std::int32_t type =
        ends.empty()
            ? 0
            : chains.blocks[std::ranges::upper_bound(ends, bead % ends.back()) - ends.begin()].type;
    topology.type.push_back(chains.graft_axis && bead == 0 ? types : type);
  });
}

/// Makes the system's particles and what joins them, but not their positions.
System link_up(const Chains& chains) {
  System system{.topology = {.id = Sequence<std::int64_t>::in_steps(chains.particles(), 1, 1),
                             .bond_types = 1,
                             .is_sliced = ranks::count() > 1},
                .box = chains.box};
  Topology& topology = system.topology;
  assign_block_types(chains, topology);
  topology.molecule.reserve(system.held().size());
  for_each_held_run(chains, 1, [&](const ChainPlace& chain, std::int64_t) {
    topology.molecule.push_back(chain.number + 1);
  });
  topology.bonds.reserve(system.held().size() + 1);
  for_each_held_run(chains, 2, [&](const ChainPlace& chain, std::int64_t bead) {
    topology.bonds.push_back({{chain.first + bead, chain.first + (bead + 1) % chain.length}});
  });
  for (const BondedKind kind : kAngularKinds) {
    if (!(kind == kAngles ? chains.has_angles : chains.has_dihedrals)) continue;
    const auto members = static_cast<std::int64_t>(kBondedKinds[kind].members);
    topology.angular(kind).types = 1;
    for_each_held_run(chains, members, [&](const ChainPlace& chain, std::int64_t bead) {
      topology.add(kind, Angular::of(members, 0, [&](std::size_t m) {
                     return chain.first + (bead + static_cast<std::int64_t>(m)) % chain.length;
                   }));
    });
  }
  note_other_slices(topology);
  system.position.reserve(system.held().size());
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

std::int64_t Chains::count() const {
  std::int64_t sum = 0;
  for (const Batch& batch : batches) sum += batch.count;
  return sum;
}

std::int64_t Chains::particles() const {
  std::int64_t sum = 0;
  for (const Batch& batch : batches) sum += batch.count * batch.length;
  return sum;
}

System build_random_chains(const Chains& chains, std::uint64_t seed) {
  const Random random(seed, Purpose::kChains);
  System system = link_up(chains);
  std::vector<Vec3> beads;
  for_each_held_run(chains, 1, [&](const ChainPlace& chain, std::int64_t bead) {
    if (bead == 0 || beads.empty()) beads = walk_chain(chains, chain, random);
    system.position.push_back(beads[bead]);
  });
  return system;
}

System build_lattice_chains(const Chains& chains) {
  const double edge = chains.box.edges[0];
  const auto fitting = static_cast<std::int64_t>(std::min(edge / chains.bond_length, 1e6));
  const std::int64_t side = std::max(fitting, least_side(chains));
  const std::int64_t spare = side * side * side - chains.particles(), count = chains.count();
  // The path turns in the middle of the box, and so runs through its faces.
  const Vec3 corner = 0.5 * Vec3(edge, edge, edge);
  System system = link_up(chains);
  for_each_held_run(chains, 1, [&](const ChainPlace& chain, std::int64_t bead) {
    // Spare sites are shared out between the chains.
    const std::int64_t first =
        chain.first + chain.number * (spare / count) + chain.number * (spare % count) / count;
    system.position.push_back(chains.bond_length * snake_site(first + bead, side) - corner);
  });
  return system;
}

double longest_lattice_bond(const Chains& chains) {
  return chains.box.edges[0] / static_cast<double>(least_side(chains));
}

}  // namespace loup
