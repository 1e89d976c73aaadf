#pragma once

#include <cmath>

#include "system/system.hpp"

namespace loup {

/// u(r) = k/2 (r - length)^2
struct Harmonic {
  static double force_over_r(const BondCoeff& coeff, double length, double r2) {
    return r2 == 0 ? 0 : coeff.k * (length / std::sqrt(r2) - 1);
  }

  static double energy(const BondCoeff& coeff, double length, double r2) {
    const double stretch = std::sqrt(r2) - length;
    return coeff.k / 2 * stretch * stretch;
  }
};

}  // namespace loup
