#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "parallel/team.hpp"
#include "system/system.hpp"

namespace loup {

struct Lattice {
  std::string_view name;
  int dimension;
  Vec3 shape;               // the edges of its rectangular cell, up to a common factor
  std::vector<Vec3> basis;  // as fractions of those edges
};

const std::vector<Lattice>& lattices();

/// The edges of the cell that gives this density of particles.
Vec3 cell_of(const Lattice& lattice, double density);

/// Fills a periodic box with particles of one type. `density` counts particles. Each rank
/// builds its own slice.
System build_lattice(const Lattice& lattice, double density,
                     const std::array<std::int64_t, 3>& cells, Team& team);

/// Gives types to random particles, in counts as near to the fractions as whole numbers allow.
/// The particles before the place `first` keep theirs.
void assign_types(Topology& topology, std::span<const double> fractions, std::uint64_t seed,
                  std::size_t first = 0);

}  // namespace loup
