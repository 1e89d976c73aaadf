#pragma once

namespace loup {

/// A potential's value at one distance or angle.
struct PotentialValue {
  double energy = 0;
  double force = 0;  // minus the slope of the energy, so it is positive if a pair repels
};

}  // namespace loup
