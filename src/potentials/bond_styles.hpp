#pragma once

#include <array>
#include <string_view>

#include "parallel/simd.hpp"
#include "potentials/fene.hpp"
#include "potentials/harmonic.hpp"

namespace loup {

/// Bonds of one type, side by side, so that the compiler can vectorise their formula.
struct BondBatch {
  static constexpr std::size_t kRoom = 64;

  std::size_t size = 0;
  std::array<double, kRoom> length;  // each bond's own
  std::array<double, kRoom> r2;
  std::array<double, kRoom> force_over_r;  // positive if it pushes; not a number if it has broken
};

struct BondStyle {
  std::string_view name;
  void (*find_forces)(const BondCoeff& coeff, BondBatch& batch);
  double (*energy)(const BondCoeff& coeff, double length, double r2);
  bool is_finite = false;  // its energy diverges where a bond reaches its length
};

template <class Formula>
LOUP_VECTORISED void find_bond_forces(const BondCoeff& __restrict coeff,
                                      BondBatch& __restrict batch) {
  for (std::size_t n = 0; n < batch.size; ++n)
    batch.force_over_r[n] = Formula::force_over_r(coeff, batch.length[n], batch.r2[n]);
}

template <class Formula>
constexpr BondStyle bond_style(std::string_view name, bool is_finite = false) {
  return {name,
          [](const BondCoeff& coeff, BondBatch& batch) { find_bond_forces<Formula>(coeff, batch); },
          &Formula::energy, is_finite};
}

inline constexpr std::array kBondStyles{
    bond_style<Harmonic>("harmonic"),
    bond_style<Fene>("fene", /*is_finite=*/true),
};

}  // namespace loup
