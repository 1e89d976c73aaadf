#pragma once

#include <array>
#include <span>
#include <string_view>

#include "potentials/bond_values.hpp"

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

/// The loop of a bond style that is common enough to have its own. All others run through a Curve.
struct BondKernel {
  std::string_view name;
  void (*find_forces)(BondBatch& batch);
  double (*energy)(const BondValues& bond, double r2);
  bool is_finite = false;  // its energy diverges where a bond reaches its length
};

/// The table is in bond_kernels.cpp.
std::span<const BondKernel> bond_kernels();

}  // namespace loup
