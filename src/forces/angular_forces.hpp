#pragma once

#include <memory>
#include <vector>

#include "forces/force_term.hpp"
#include "potentials/bonded_style.hpp"

namespace loup {

/// The forces of all angles, or of all dihedrals, in double precision and between nearest images.
/// `coeffs` has one for each type. Null if none of the terms has a force. Collective.
std::unique_ptr<ForceTerm> make_angular_forces(Domain& domain, BondedKind kind,
                                               const std::vector<BondedCoeff>& coeffs);

}  // namespace loup
