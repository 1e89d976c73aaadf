#pragma once

#include <vector>

#include "system/system.hpp"

// For start states that may be spread over the ranks. Both are collective.

namespace loup {

/// Gives every rank all positions, velocities and images.
void make_whole(System& system);

/// Puts the particle that was at place `sources[p]` at place p. There must be no bonds yet.
void reorder(System& system, const std::vector<std::size_t>& sources);

}  // namespace loup
