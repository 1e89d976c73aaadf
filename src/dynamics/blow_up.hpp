#pragma once

#include "dynamics/mobility.hpp"
#include "forces/forces.hpp"
#include "neighbors/domain.hpp"

namespace loup {

/// Throws a RunError, with the particles and the likely cause, if a force is so large that it
/// alone would move a particle by more than `sigma` in one step. Speed is no sign of a blow-up:
/// a fast particle in empty space is fine.
void check_for_blow_up(const Domain& domain, Forces& forces, const Mobility& mobility, double dt,
                       double sigma);

}  // namespace loup
