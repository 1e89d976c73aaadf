#pragma once

#include "core/archive_items.hpp"
#include "system/oriented_lattice.hpp"

namespace loup::lammps {

/// What the lattice command has set. The basis is empty without a lattice.
struct LatticeSetting : OrientedLattice {
  void state(Archive& archive) {
    archive_items(archive, basis, edges, orientation, scale, origin, spacing);
  }

  Vec3 spacing{1, 1, 1};
};

}  // namespace loup::lammps
