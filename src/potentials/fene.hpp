#pragma once

#include <cmath>
#include <limits>

#include "system/system.hpp"

namespace loup {

/// u(r) = -k/2 length^2 ln(1 - r^2 / length^2), and with an epsilon, Lennard-Jones up to its
/// minimum.
struct Fene {
  static double force_over_r(const BondCoeff& coeff, double length, double r2) {
    const double slack = length * length - r2;
    const double pull =
        coeff.k * length * length / (slack > 0 ? slack : std::numeric_limits<double>::quiet_NaN());
    const double s6 = repulsion(coeff, r2);
    return s6 == 0 ? -pull : 24 * coeff.epsilon * s6 * (2 * s6 - 1) / r2 - pull;
  }

  static double energy(const BondCoeff& coeff, double length, double r2) {
    const double spring = -coeff.k / 2 * length * length * std::log1p(-r2 / (length * length));
    const double s6 = repulsion(coeff, r2);
    return s6 == 0 ? spring : spring + coeff.epsilon * (4 * s6 * (s6 - 1) + 1);
  }

 private:
  /// (sigma / r)^6 where Lennard-Jones repels, and else 0.
  static double repulsion(const BondCoeff& coeff, double r2) {
    const double s2 = coeff.sigma * coeff.sigma / r2;
    const double s6 = s2 * s2 * s2;
    const double least = coeff.epsilon > 0 ? 0.5 : std::numeric_limits<double>::infinity();
    return s6 > least ? s6 : 0;
  }
};

}  // namespace loup
