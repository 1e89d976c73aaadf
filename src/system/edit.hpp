#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "system/group.hpp"
#include "system/system.hpp"

// Changes to the set of particles in a start state.

namespace loup {

/// Appends particles at rest, in no molecule, with ids above all others.
void add_particles(System& system, std::span<const Vec3> positions, std::int32_t type = 0);

/// Removes these particles and their bonds. The others keep their ids.
void remove_particles(System& system, const Group& removed);

/// Repeats the system along each axis. Copy c, counted along x first, adds c times the highest id
/// to its ids, and likewise for molecules. A bond joins the nearest images of its ends, whatever
/// the image counts say. An axis with more than one copy needs a length.
void replicate(System& system, const std::array<std::int64_t, 3>& copies);

}  // namespace loup
