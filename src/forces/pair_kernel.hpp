#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/buffer.hpp"
#include "forces/force_sums.hpp"
#include "neighbors/search.hpp"
#include "parallel/simd.hpp"
#include "particles/block.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// The pair values as the loop reads them, in units that keep them near 1.
template <typename Real>
struct PairTable {
  /// What the table holds for each pair of types. The potential's own coefficients follow.
  enum Entry { kCutoff2, kEnergyOffset, kCutoffForce, kCoefficients };

  double length_unit = 1;
  double energy_unit = 1;
  std::size_t types = 0;
  std::size_t stride = 0;  // at least one vector
  Buffer<Real> values;     // [site's type][entry][particle's type]
};

/// One thread's work space for the pair loop.
template <typename Real>
struct PairSpace {
  AlignedBuffer<Real> sites;       // x, y, z and the type's bits
  AlignedBuffer<Real> forces;      // a whole vector for each site and axis; zero between blocks
  AlignedBuffer<Real> lane_table;  // the table's values for the particles of one cluster
};

template <typename Real>
struct PairJob {
  const Block& block;
  const PairTable<Real>& table;
  const ListRange& range;
  double site_movement;  // no site has moved farther since the last build
  PairSpace<Real>& space;
  Buffer<Real>& forces;  // result: x, y, z for each site, in the table's units
};

/// The pair loop for one potential, precision and SIMD target.
template <typename Real>
struct PairKernel {
  PairTable<Real> table;
  void (*forces)(const PairJob<Real>& job, PairMeasures* unused);
  void (*forces_and_measures)(const PairJob<Real>& job, PairMeasures* measures);
};

struct PairStyle {
  std::string_view name;
  bool is_soft;
  PairValue (*at)(const PairParameters& pair, double r);
  PairTail (*tail)(const PairParameters& pair, int dimension);
  PairKernel<float> (*float_kernel)(const PairModel& model);
  PairKernel<double> (*double_kernel)(const PairModel& model);
};

/// All pair potentials.
std::vector<PairStyle> pair_styles(const SimdTarget& target);
PairStyle find_pair_style(std::string_view name,
                          const SimdTarget& target = find_simd_target("auto"));

}  // namespace loup
