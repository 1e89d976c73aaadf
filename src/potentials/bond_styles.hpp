#pragma once

#include <array>
#include <string_view>

#include "potentials/fene.hpp"
#include "potentials/harmonic.hpp"

namespace loup {

struct BondStyle {
  std::string_view name;

  /// Positive if the bond pushes, and not a number if it has broken. `length` is the bond's own.
  double (*force_over_r)(const BondCoeff& coeff, double length, double r2);
  double (*energy)(const BondCoeff& coeff, double length, double r2);
};

inline constexpr std::array kBondStyles{
    BondStyle{"harmonic", &Harmonic::force_over_r, &Harmonic::energy},
    BondStyle{"fene", &Fene::force_over_r, &Fene::energy},
};

}  // namespace loup
