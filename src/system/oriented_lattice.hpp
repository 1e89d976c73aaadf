#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "system/region.hpp"
#include "system/system.hpp"

namespace loup {

/// A lattice that has been placed in space. Its cell may be oblique, and may be turned.
struct OrientedLattice {
  using Matrix = std::array<Vec3, 3>;
  static constexpr Matrix kIdentity{Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)};

  static double determinant(const Matrix& m) { return dot(m[0], cross(m[1], m[2])); }

  /// From cell coordinates to space.
  [[nodiscard]] Vec3 point(const Vec3& cells) const;

  /// The edges of the smallest upright block that holds one cell.
  [[nodiscard]] Vec3 extent_of_cell() const;

  /// How many cells for_each_site() has to try. Check this first, since it can be huge.
  [[nodiscard]] double cells_around(const Region& region, int dimension) const;

  /// Calls `visit(site, basis number)` for the sites in a bounded region: cell by cell, with x
  /// changing fastest.
  void for_each_site(const Region& region, int dimension,
                     const std::function<void(const Vec3&, std::size_t)>& visit) const;

  /// Gives a system that has no particles one on each of these sites, of the type of its place in
  /// the basis. Each rank keeps only its own slice.
  void fill(System& empty, const Region& region, std::span<const std::int32_t> basis_types) const;

  std::vector<Vec3> basis;  // in cell coordinates
  Matrix edges = kIdentity;
  Matrix orientation = kIdentity;  // the lattice's directions along x, y and z
  double scale = 1;
  Vec3 origin;
};

}  // namespace loup
