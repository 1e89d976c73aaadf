#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/box.hpp"
#include "parallel/simd.hpp"
#include "potentials/bond_kernels.hpp"

namespace loup {

/// A bond as a block lists it.
struct ListedBond {
  const Vec3* partner;  // eight more bytes may be read
  const BondValues* values;
  std::uint32_t own;    // the particle in the block
  std::uint32_t other;  // its partner there, or the size of the block if another block holds that
};

/// The separations of a batch of bonds, own minus partner, for each axis.
using BondSeparations = std::array<std::array<double, BondBatch::kRoom>, 3>;

/// The SIMD loops on either side of a bond style's formula. They read `bonds` in whole vectors, so
/// a list ends with kPadding copies of its last.
struct BondLoop {
  static constexpr std::size_t kPadding = 3;

  /// Fills `apart` with the nearest images, and the batch's r2. With `with_values`, its values too.
  void (*separate)(const ListedBond* bonds, const Vec3* positions, const Box& box, bool with_values,
                   BondSeparations& apart, BondBatch& batch);

  /// Adds the forces to a quad for each end. Returns false if any is not finite, or if any r2 is
  /// above `safe2`.
  bool (*add_forces)(const ListedBond* bonds, const BondSeparations& apart, const BondBatch& batch,
                     double safe2, double* quads);

  /// Turns quads into vectors, times `unit`.
  void (*unpack)(const double* quads, double unit, std::span<Vec3> vectors);
};

BondLoop bond_loop(const SimdTarget& target);

}  // namespace loup
