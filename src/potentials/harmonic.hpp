#pragma once

#include <cmath>

#include "potentials/bond_values.hpp"

namespace loup {

/// u(r) = k/2 (r - length)^2
struct Harmonic {
  static double force_over_r(const BondValues& bond, double r2) {
    return r2 == 0 ? 0 : bond.k * (bond.length / std::sqrt(r2) - 1);
  }

  static double energy(const BondValues& bond, double r2) {
    const double stretch = std::sqrt(r2) - bond.length;
    return bond.k / 2 * stretch * stretch;
  }
};

}  // namespace loup
