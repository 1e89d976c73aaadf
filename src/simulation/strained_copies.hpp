#pragma once

#include "observables/analysis.hpp"
#include "simulation/engine.hpp"

namespace loup {

/// Copies the particles of an engine that minimises, and takes the copy to its minimum in double
/// precision. The function that it returns strains further copies of that one. The engine stays as
/// it is. All is collective, and can be interrupted.
StrainResponse make_strain_response(Engine& engine);

}  // namespace loup
