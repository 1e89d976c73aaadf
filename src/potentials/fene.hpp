#pragma once

#include <cmath>
#include <limits>

#include "potentials/bond_values.hpp"

namespace loup {

/// u(r) = -k/2 length^2 ln(1 - r^2 / length^2), and with an epsilon, Lennard-Jones up to its
/// minimum.
struct Fene {
  static double force_over_r(const BondValues& bond, double r2) {
    const double length2 = bond.length * bond.length;
    const double pull =
        bond.k * length2 / (r2 < length2 ? length2 - r2 : std::numeric_limits<double>::quiet_NaN());
    const double s6 = repulsion(bond, r2);
    return 24 * bond.epsilon * s6 * (2 * s6 - 1) * inverse(r2) - pull;
  }

  static double energy(const BondValues& bond, double r2) {
    const double length2 = bond.length * bond.length;
    const double spring = -bond.k / 2 * length2 * std::log1p(-r2 / length2);
    const double s6 = repulsion(bond, r2);
    return s6 == 0 ? spring : spring + bond.epsilon * (4 * s6 * (s6 - 1) + 1);
  }

 private:
  /// It is finite even for ends on one spot, so the force needs no branch and vectorises.
  static double inverse(double r2) { return 1 / (r2 + std::numeric_limits<double>::min()); }

  /// (sigma / r)^6 where Lennard-Jones repels, and else 0.
  static double repulsion(const BondValues& bond, double r2) {
    const double s2 = bond.sigma * bond.sigma * inverse(r2);
    const double s6 = s2 * s2 * s2;
    const double least = bond.epsilon > 0 ? 0.5 : std::numeric_limits<double>::infinity();
    return s6 > least ? s6 : 0;
  }
};

}  // namespace loup
