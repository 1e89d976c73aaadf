#include <algorithm>

#include "forces/pair_kernel.hpp"
#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pair_styles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "forces/row_loop-inl.hpp"
#include "forces/single_loop-inl.hpp"
#include "forces/site_forces-inl.hpp"
#include "potentials/lennard_jones-inl.hpp"
#include "potentials/soft-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

template <typename Real>
void load_job_sites(const Block& block, const PairTable<Real>& table, PairSpace<Real>& space) {
  space.sites.grow(kQuad * (block.sites() + 1));
  const bool needs_types = table.layout.of_singles != PairSource::kOneKind;
  (needs_types ? load_sites<true, Real> : load_sites<false, Real>)(block, 1 / table.length_unit,
                                                                   space.sites.data());
}

template <class Potential, typename Real, std::size_t kLanes, PairSource kSource>
void run_rows_from(const PairJob<Real>& job, Wanted wanted, PairMeasures& measures) {
  if (wanted == Wanted::kEnergy)
    return RowLoop<Potential, Real, kLanes, kSource, false, true>::run(job, measures);
  if constexpr (!Potential::kIsSoft) {
    if (job.table.truncation == Truncation::kForceShift)
      return RowLoop<Potential, Real, kLanes, kSource, true, false>::run(job, measures);
  }
  RowLoop<Potential, Real, kLanes, kSource, false, false>::run(job, measures);
}

template <class Potential, typename Real, std::size_t kLanes>
void run_rows(const PairJob<Real>& job, Wanted wanted, PairMeasures& measures) {
  if constexpr (!Potential::kIsSoft) {
    if (job.table.layout.of_rows == PairSource::kOneKind)
      return run_rows_from<Potential, Real, kLanes, PairSource::kOneKind>(job, wanted, measures);
    if (job.table.layout.of_rows == PairSource::kRule)
      return run_rows_from<Potential, Real, kLanes, PairSource::kRule>(job, wanted, measures);
  }
  run_rows_from<Potential, Real, kLanes, PairSource::kTable>(job, wanted, measures);
}

/// See PairKernel::compute.
template <class Potential, typename Real, std::size_t kLanes>
void compute_pairs(const PairJob<Real>& job, Wanted wanted, PairMeasures& measures) {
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
    run_rows<Potential, Real, kLanes>(job, wanted, measures);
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

template <class Potential, typename Real, bool kNarrow>
PairKernel<Real> make_kernel(const PairModel& model, const PairLayout& layout) {
  constexpr std::size_t kLanes =
      cluster_lanes<Real>(hn::MaxLanes(hn::ScalableTag<Real>()), kNarrow);
  return {make_table<Potential, Real>(model, layout),
          &compute_pairs<Potential, Real, kLanes>,
          &add_to_owners<Real>,
          &unpack_quads<Real>,
          &load_job_sites<Real>,
          &SingleLoop<Potential, Real>::add_shares};
}

template <class Potential, bool kNarrow>
PairStyle style(std::string_view name) {
  return {name,
          Potential::kIsSoft,
          &Potential::at,
          &Potential::tail,
          &make_kernel<Potential, float, kNarrow>,
          &make_kernel<Potential, double, kNarrow>};
}

template <bool kNarrow>
std::vector<PairStyle> all_styles() {
  return {
      style<LennardJones, kNarrow>("lj"),
      style<Soft, kNarrow>("soft"),
  };
}

}  // namespace

std::vector<PairStyle> target_pair_styles(bool is_narrow) {
  return is_narrow ? all_styles<true>() : all_styles<false>();
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_pair_styles);

std::vector<PairStyle> pair_styles(const SimdTarget& target) {
  std::vector<PairStyle> styles;
  with_simd_target(target,
                   [&] { styles = HWY_DYNAMIC_DISPATCH(target_pair_styles)(target.is_narrow); });
  return styles;
}

PairStyle find_pair_style(std::string_view name, const SimdTarget& target) {
  const std::vector<PairStyle> styles = pair_styles(target);
  return *std::ranges::find(styles, name, &PairStyle::name);
}

}  // namespace loup
#endif
