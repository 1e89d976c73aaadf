// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_PAIR_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_PAIR_LOOPS_INL
#undef LOUP_PAIR_LOOPS_INL
#else
#define LOUP_PAIR_LOOPS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "forces/row_loop-inl.hpp"
#include "forces/single_loop-inl.hpp"
#include "forces/site_forces-inl.hpp"

// Puts the loops over rows and over singles together into a PairKernel.

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

template <typename Real>
void load_job_sites(const Block& block, const PairTable<Real>& table, PairSpace<Real>& space) {
  space.sites.grow(kQuad * (block.sites() + 1));
  // Most row loops for a fit or for diameters look up the types even if there is only one.
  const bool needs_types =
      table.layout.of_singles != PairSource::kOneKind || table.fit || table.diameters;
  (needs_types ? load_sites<true, Real> : load_sites<false, Real>)(block, 1 / table.length_unit,
                                                                   space.sites.data());
  if (!table.diameters) return;
  space.diameters.grow(block.sites() + 1);
  // The padding takes a real diameter, since any other might have no positive mean with the rest.
  const auto any = static_cast<Real>(block.columns[table.diameter_column].template as<double>()[0]);
  std::fill(&space.diameters[block.size()], &space.diameters[block.first_ghost], any);
  space.diameters[block.sites()] = any;
  block.for_each_site([&](std::size_t site, const Block& owner, std::size_t k, const Vec3&) {
    space.diameters[site] =
        static_cast<Real>(owner.columns[table.diameter_column].template as<double>()[k]);
  });
  for (std::size_t site = 0; table.diameters->is_geometric && site <= block.sites(); ++site)
    space.diameters[site] = std::sqrt(space.diameters[site]);
}

template <typename Real>
using RunRows = void(const PairJob<Real>& job, Wanted wanted, PairMeasures& measures);

template <class Potential, typename Real, std::size_t kLanes, PairSource kSource,
          RowOptions kOptions>
void run_rows(const PairJob<Real>& job, Wanted wanted, PairMeasures& measures) {
  // A loop that also finds the energy is rare, so it asks whether to shift the force.
  constexpr RowOptions kWithEnergy =
      kOptions == RowOptions::kAsk ? RowOptions::kAsk : RowOptions::kAskForShift;
  if (wanted == Wanted::kEnergy)
    return RowLoop<Potential, Real, kLanes, kSource, kWithEnergy, true>::run(job, measures);
  RowLoop<Potential, Real, kLanes, kSource, kOptions, false>::run(job, measures);
}

/// See PairKernel::compute. `Potential` is that of the singles.
template <class Potential, typename Real, std::size_t kLanes>
void compute_pairs(const PairKernel<Real>& kernel, const PairJob<Real>& job, Wanted wanted,
                   PairMeasures& measures) {
  const Block& block = job.block;
  PairSpace<Real>& space = job.space;
  load_job_sites(block, job.table, space);
  // Other threads read where the array is, so that is written only on a change.
  if (job.forces.size() != kQuad * block.sites()) job.forces.reset(kQuad * block.sites());
  Real* forces = job.forces.data();
  if (const std::size_t in_rows = block.list.particles_in_rows; in_rows > 0) {
    const std::size_t own = block.first_ghost;
    grow_with_zeros(space.forces, 3 * kLanes * (block.sites() + 1));
    std::fill(forces + kQuad * in_rows, forces + kQuad * own, 0);
    kernel.run_rows(job, wanted, measures);
    sum_and_clear<false, kLanes>(space.forces.data() + 3 * kLanes * own, block.ghosts.size(),
                                 forces + kQuad * own);
  } else {
    std::ranges::fill(job.forces, 0);
  }
  if (block.list.runs.size() > 0)
    SingleLoop<Potential, Real>::run(job, wanted == Wanted::kEnergy ? &measures : nullptr);
  if (wanted == Wanted::kForces) return;
  measures.sums.virial = virial_of_sites(space.sites.data(), forces, block.sites());
  for (double& part : measures.sums.virial) part *= job.table.energy_unit;
}

template <class Potential, typename Real, std::size_t kLanes>
PairKernel<Real> make_kernel(PairTable<Real> table, RunRows<Real>* run_rows) {
  return {std::move(table),
          &compute_pairs<Potential, Real, kLanes>,
          run_rows,
          &add_to_owners<Real>,
          &unpack_quads<Real>,
          &load_job_sites<Real>,
          &SingleLoop<Potential, Real>::add_shares};
}

template <typename Real, bool kNarrow>
constexpr std::size_t kClusterLanes = cluster_lanes<Real>(hn::MaxLanes(hn::ScalableTag<Real>()),
                                                          kNarrow);

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
