#pragma once

#include <array>
#include <cstdint>

#include "system/system.hpp"

// Bonded structures in open space. Each is one molecule of one type of particle.

namespace loup {

/// At least two particles, evenly spaced on a straight line, each bonded to the next.
System build_chain(std::int64_t count, const Vec3& from, const Vec3& to, int dimension);

struct Cloth {
  std::array<std::int64_t, 2> count{};  // the particles in a row, and the rows
  double spacing = 1;
  std::array<int, 2> axes{0, 2};  // along a row, and across the rows
  bool shear = false;             // both diagonals of each square, as a further type of bond
  bool bend = false;              // links to the next particle but one, as a further type
};

/// A square net with a corner at the origin, numbered row by row.
System build_cloth(const Cloth& cloth);

/// A Warren truss in two dimensions. The nodes of its deck come first, from left to right along
/// y = 0, and then one above the middle of each panel. `width` is that of a panel.
System build_truss(std::int64_t panels, double width, double height);

}  // namespace loup
