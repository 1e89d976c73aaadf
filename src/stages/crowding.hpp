#pragma once

#include "particles/grid.hpp"
#include "system/system.hpp"

namespace loup {

/// How the particles of a start state are spread over space. The mean density cannot tell that,
/// since a droplet in a large box has the same as a thin gas.
struct Crowding {
  Grid grid;               // about the one that the engine will choose
  double blocks = 0;       // the cells of that grid that hold particles
  double block_mates = 0;  // the other particles in a typical particle's block
  double density = 0;      // of the other particles, within range of a typical one
};

/// Works from samples, and so needs little memory. It is collective.
Crowding measure_crowding(const System& system, const GridGoals& goals);

}  // namespace loup
