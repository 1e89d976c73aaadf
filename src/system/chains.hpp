#pragma once

#include <cstdint>

#include "system/system.hpp"

// Melts of linear chains in a periodic cube. Each chain is a molecule with consecutive ids.
// Positions are unwrapped, so that wrapping them gives the right image counts.

namespace loup {

struct Chains {
  std::int64_t count = 1;
  std::int64_t length = 2;  // in particles
  double density = 1;       // of particles
  double bond_length = 1;
};

/// Random walks that never fold straight back. They overlap each other.
System build_random_chains(const Chains& chains, std::uint64_t seed);

/// Pieces of a path that snakes through a cubic lattice, so no two particles are closer than the
/// bond length. That must not exceed longest_lattice_bond().
System build_lattice_chains(const Chains& chains);

/// The widest spacing at which the cube has a lattice site for each particle.
double longest_lattice_bond(const Chains& chains);

}  // namespace loup
