#pragma once

#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include "core/buffer.hpp"
#include "forces/force_sums.hpp"
#include "forces/pair_table.hpp"
#include "neighbors/search.hpp"
#include "parallel/simd.hpp"
#include "particles/block.hpp"

namespace loup {

/// One thread's work space for the pair loops.
template <typename Real>
struct PairSpace {
  AlignedBuffer<Real> sites;       // a quad for each: x, y, z and the type
  AlignedBuffer<Real> diameters;   // of each site; their roots if the mean is geometric
  AlignedBuffer<Real> forces;      // a whole vector for each site and axis; zero between blocks
  AlignedBuffer<Real> lane_table;  // the table's values for the particles of one cluster
  std::array<Buffer<std::uint32_t>, 2> near;  // the singles that are inside the cutoff
};

template <typename Real>
struct PairJob {
  const Block& block;
  const PairTable<Real>& table;
  double buckets_per_length;
  double site_movement;  // no site has moved farther since the last build
  PairSpace<Real>& space;
  AlignedBuffer<Real>& forces;  // result: a quad for each site, in the table's units
};

/// Half of each pair's xx, yy, zz and energy, and then of its xy, xz and yz, summed for one site.
template <typename Real>
using SiteShare = std::array<Real, 2 * kQuad>;

/// The pair loops for one potential, precision and SIMD target.
template <typename Real>
struct PairKernel {
  PairTable<Real> table;

  /// Finds the forces on a block's sites, and adds what else is wanted to `measures`.
  void (*compute)(const PairKernel& kernel, const PairJob<Real>& job, Wanted wanted,
                  PairMeasures& measures);
  /// The part of that for the rows of the list.
  void (*run_rows)(const PairJob<Real>& job, Wanted wanted, PairMeasures& measures);

  /// Adds the forces on a run of ghosts to those on the particles that they stand for.
  void (*add_to_owners)(const Real* on_ghosts, std::span<const std::uint32_t> owners, Real* on_own);
  /// Turns quads into vectors, times `unit`.
  void (*unpack)(const Real* quads, double unit, std::span<Vec3> vectors);

  /// Fills in the sites of `space`, for add_shares.
  void (*load_sites)(const Block& block, const PairTable<Real>& table, PairSpace<Real>& space);
  /// Takes a batch of NearPairs. `shares` has one more than there are sites, in the table's units.
  void (*add_shares)(const PairTable<Real>& table, const PairSpace<Real>& space,
                     const SitePairs& pairs, SiteShare<Real>* shares);
};

/// `earlier` may be null. It saves fitting shapes that have not changed.
template <typename Real>
using MakeKernel = PairKernel<Real> (*)(const PairModel& model, const PairLayout& layout,
                                        const PairTable<Real>* earlier);
using KernelMakers = std::tuple<MakeKernel<float>, MakeKernel<double>>;

/// For a model without shapes, and for one with them.
KernelMakers lennard_jones_makers(const SimdTarget& target);
KernelMakers fitted_makers(const SimdTarget& target);

}  // namespace loup
