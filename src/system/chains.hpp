#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "system/system.hpp"

// Polymer melts, solutions and brushes. Each chain is a molecule with consecutive ids. Positions
// are unwrapped, so that wrapping them gives the right image counts.

namespace loup {

struct Chains {
  /// Some chains of one length.
  struct Batch {
    std::int64_t count = 1;
    std::int64_t length = 2;  // in particles
  };
  /// Some particles of one type in a row.
  struct Run {
    std::int32_t type = 0;
    std::int64_t length = 1;
  };

  std::vector<Batch> batches;
  std::vector<Run> blocks;  // they repeat along each chain; empty if all particles are alike
  Box box;                  // its open axes have walls
  double bond_length = 1;
  double margin = 0;  // that the particles keep from the walls
  bool are_rings = false;
  bool has_angles = false;
  bool has_dihedrals = false;
  /// Each chain then begins on the low wall of this axis, with a particle of a type of its own.
  std::optional<int> graft_axis;

  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] std::int64_t particles() const;
};

/// Random walks that do not fold straight back. They overlap each other. Throws an InputError that
/// names no place if one finds no room between the walls.
System build_random_chains(const Chains& chains, std::uint64_t seed);

/// Pieces of a path that snakes through a cubic lattice, so no two particles are closer than the
/// bond length. That must not exceed longest_lattice_bond(). For open chains in a periodic cube.
System build_lattice_chains(const Chains& chains);

/// The widest spacing at which the cube has a lattice site for each particle.
double longest_lattice_bond(const Chains& chains);

}  // namespace loup
