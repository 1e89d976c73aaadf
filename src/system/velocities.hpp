#pragma once

#include <cstdint>

#include "core/units.hpp"
#include "parallel/team.hpp"
#include "system/system.hpp"

namespace loup {

/// One degree of freedom is subtracted for each axis, because total momentum is conserved.
inline double degrees_of_freedom(std::size_t particles, int dimension) {
  return dimension * (static_cast<double>(particles) - 1);
}

/// Draws Maxwell-Boltzmann velocities with no total momentum and exactly this temperature.
void draw_velocities(System& system, double temperature, const Units& units, std::uint64_t seed,
                     Team& team);

}  // namespace loup
