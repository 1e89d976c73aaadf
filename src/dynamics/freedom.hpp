#pragma once

#include "dynamics/constraints.hpp"
#include "dynamics/method.hpp"

namespace loup {

/// The axes along which total momentum is conserved. The motion of the centre of mass along them is
/// not heat.
Axes isolated_axes(const Method& method, bool all_free, int dimension);

/// The degrees of freedom of a group's free particles along `axes`: one for each particle and
/// axis, less the constraints, and less the centre of mass along the `isolated` axes.
double count_freedom(const Domain& domain, const Mobility& mobility, const Constraints& constraints,
                     const Axes& isolated, const Group& group = {}, const Axes& axes = kAllAxes);

}  // namespace loup
