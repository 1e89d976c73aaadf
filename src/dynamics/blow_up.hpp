#pragma once

#include "dynamics/mobility.hpp"
#include "forces/forces.hpp"
#include "particles/domain.hpp"

namespace loup {

/// Throws a RunError, with the particles and the likely cause, if a force is so large that it
/// alone would move a particle by more than `size` in one step: sigma, or without pair forces the
/// length of a spring. Speed is no sign of a blow-up: a fast particle in empty space is fine.
void check_for_blow_up(const Domain& domain, Forces& forces, const Mobility& mobility, double dt,
                       double size, bool has_pair_forces);

}  // namespace loup
