#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/archive_items.hpp"
#include "core/vec3.hpp"
#include "system/region.hpp"

namespace loup::lammps {

/// What the lattice command has set. Unlike a deck's lattice, it may be turned and oblique.
struct LatticeSetting {
  using Matrix = std::array<Vec3, 3>;
  static constexpr Matrix kIdentity{Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};

  /// From cell coordinates to space.
  [[nodiscard]] Vec3 point(const Vec3& cells) const;

  /// Calls `visit(site, basis number)` for the sites in a bounded region, in the order in which
  /// LAMMPS numbers them.
  void for_each_site(const Region& region, int dimension,
                     const std::function<void(const Vec3&, std::size_t)>& visit) const;

  void state(Archive& archive) {
    archive_items(archive, basis, edges, orientation, scale, origin, spacing);
  }

  std::vector<Vec3> basis;  // empty without a lattice
  Matrix edges = kIdentity;
  Matrix orientation = kIdentity;  // the lattice's directions along x, y and z
  double scale = 1;
  Vec3 origin;
  Vec3 spacing{1, 1, 1};
};

}  // namespace loup::lammps
