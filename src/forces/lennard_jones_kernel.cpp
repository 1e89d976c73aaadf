// The pair loops for models in which every pair is Lennard-Jones.

#include <algorithm>

#include "forces/pair_kernel.hpp"
#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/lennard_jones_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "forces/lennard_jones-inl.hpp"
#include "forces/pair_loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

template <typename Real>
PairTable<Real> make_table(const PairModel& model, const PairLayout& layout) {
  using One = hn::CappedTag<double, 1>;
  using Entries = PairEntries<LennardJones, One>;
  PairTable<Real> table(model, layout, LennardJones::kEnergyUnit);
  const auto scaled_values = [&](std::size_t a, std::size_t b) {
    const PairParameters& pair = model.of(a, b);
    return std::array{pair.epsilon / table.energy_unit, pair.sigma / table.length_unit,
                      pair.cutoff / table.length_unit};
  };
  table.fill_entries(model, Entries::kStride, [&](std::size_t a, std::size_t b, Real* to) HWY_ATTR {
    const auto [epsilon, sigma, cutoff] = scaled_values(a, b);
    Entries entries;
    entries.derive({hn::Set(One(), epsilon), hn::Set(One(), sigma), hn::Set(One(), cutoff)},
                   model.truncation != Truncation::kCut,
                   model.truncation == Truncation::kForceShift);
    std::array<double, Entries::kCount> values;
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = hn::GetLane(entries.entry[k]);
    LennardJones::tabulate(&values[Entries::kCoefficients]);
    std::ranges::copy(values, to);
  });
  if (layout.of_singles == PairSource::kRule) {
    grow_with_zeros(table.of_types, kQuad * model.types);
    for (const std::size_t type : layout.used) {
      const std::array values = scaled_values(type, type);
      for (std::size_t k = 0; k < values.size(); ++k) {
        table.of_types[kQuad * type + k] =
            static_cast<Real>(layout.is_geometric[k] ? std::sqrt(values[k]) : values[k] / 2);
      }
    }
  }
  return table;
}

template <typename Real, std::size_t kLanes, PairSource kSource>
RunRows<Real>* rows_from(const PairModel& model) {
  return model.truncation == Truncation::kForceShift
             ? &run_rows<LennardJones, Real, kLanes, kSource, RowOptions::kForceShift>
             : &run_rows<LennardJones, Real, kLanes, kSource, RowOptions::kNone>;
}

template <typename Real, std::size_t kLanes>
PairKernel<Real> kernel_for(const PairModel& model, const PairLayout& layout) {
  using enum PairSource;
  return make_kernel<LennardJones, Real, kLanes>(
      make_table<Real>(model, layout),
      model.diameters              ? &run_rows<LennardJones, Real, kLanes, kTable, RowOptions::kAsk>
      : layout.of_rows == kOneKind ? rows_from<Real, kLanes, kOneKind>(model)
      : layout.of_rows == kRule    ? rows_from<Real, kLanes, kRule>(model)
                                   : rows_from<Real, kLanes, kTable>(model));
}

template <typename Real, bool kNarrow>
PairKernel<Real> lennard_jones_kernel(const PairModel& model, const PairLayout& layout,
                                      const PairTable<Real>* /*earlier*/) {
  return kernel_for<Real, kClusterLanes<Real, kNarrow>>(model, layout);
}

}  // namespace

KernelMakers target_lennard_jones_makers(bool is_narrow) {
  if (is_narrow) return {&lennard_jones_kernel<float, true>, &lennard_jones_kernel<double, true>};
  return {&lennard_jones_kernel<float, false>, &lennard_jones_kernel<double, false>};
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_lennard_jones_makers);

KernelMakers lennard_jones_makers(const SimdTarget& target) {
  KernelMakers makers;
  with_simd_target(target, [&] {
    makers = HWY_DYNAMIC_DISPATCH(target_lennard_jones_makers)(target.is_narrow);
  });
  return makers;
}

}  // namespace loup
#endif
