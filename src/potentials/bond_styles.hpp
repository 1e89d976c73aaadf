#pragma once

#include <array>
#include <string_view>

#include "parallel/simd.hpp"
#include "potentials/fene.hpp"
#include "potentials/harmonic.hpp"

namespace loup {

/// Bonds of one style and of any types, side by side, so that the compiler can vectorise their
/// formula.
struct BondBatch {
  static constexpr std::size_t kRoom = 64;
  using Numbers = std::array<double, kRoom>;

  alignas(64) std::array<Numbers, 4> values;  // in the order of BondValues
  Numbers r2;
  Numbers force_over_r;  // positive if it pushes; not a number if it has broken
  std::size_t size = 0;

  [[nodiscard]] BondValues values_of(std::size_t n) const {
    return {values[0][n], values[1][n], values[2][n], values[3][n]};
  }
};

struct BondStyle {
  std::string_view name;
  void (*find_forces)(BondBatch& batch);
  double (*energy)(const BondValues& bond, double r2);
  bool is_finite = false;  // its energy diverges where a bond reaches its length
};

/// It goes on to the end of the last vector of four, which the batch has values for.
template <class Formula>
LOUP_VECTORISED void find_bond_forces(BondBatch& __restrict batch) {
  for (std::size_t n = 0, size = (batch.size + 3) / 4 * 4; n < size; ++n)
    batch.force_over_r[n] = Formula::force_over_r(batch.values_of(n), batch.r2[n]);
}

template <class Formula>
constexpr BondStyle bond_style(std::string_view name, bool is_finite = false) {
  return {name, [](BondBatch& batch) { find_bond_forces<Formula>(batch); }, &Formula::energy,
          is_finite};
}

inline constexpr std::array kBondStyles{
    bond_style<Harmonic>("harmonic"),
    bond_style<Fene>("fene", /*is_finite=*/true),
};

}  // namespace loup
