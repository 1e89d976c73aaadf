// The pair loops for all models but plain Lennard-Jones.

#include <bit>
#include <memory>

#include "forces/pair_kernel.hpp"
#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/fitted_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "forces/fitted-inl.hpp"
#include "forces/pair_loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

template <typename Real>
PairTable<Real> make_table(const PairModel& model, const PairLayout& layout,
                           std::shared_ptr<const PairFit<Real>> fit) {
  using Entries = PairEntries<FittedInMemory, hn::CappedTag<Real, 1>>;
  using Bits = typename PairFit<Real>::Bits;
  PairTable<Real> table(model, layout, 1);
  table.fill_entries(model, Entries::kStride, [&](std::size_t a, std::size_t b, Real* to) {
    const PairParameters& pair = model.of(a, b);
    const std::size_t shape = model.shape_number(a, b);
    const double cutoff = pair.cutoff / table.length_unit;
    const double range = model.shapes[shape].range() * pair.sigma / table.length_unit;
    const PotentialValue end = end_for(model.truncation, model.plain_value(a, b, pair.cutoff));
    to[Entries::kCutoff2] = static_cast<Real>(cutoff * cutoff);
    to[Entries::kCoefficients] = static_cast<Real>(1 / (range * range));
    to[Entries::kCoefficients + 1] = static_cast<Real>(pair.epsilon / table.energy_unit);
    to[Entries::kCoefficients + 2] = std::bit_cast<Real>(static_cast<Bits>(shape * fit->pieces));
    to[Entries::kCutoffForce] =
        static_cast<Real>(end.force * table.length_unit / table.energy_unit);
    to[Entries::kEnergyOffset] =
        static_cast<Real>(-(end.energy + end.force * pair.cutoff) / table.energy_unit);
  });
  table.fit = std::move(fit);
  return table;
}

template <typename Real, std::size_t kLanes>
PairKernel<Real> kernel_for(const PairModel& model, const PairLayout& layout,
                            const PairTable<Real>* earlier) {
  using enum PairSource;
  // With fewer lanes the pieces would be too few, and loads from memory are cheap anyway.
  constexpr bool kHasRegisters = sizeof(Real) == 4 && kLanes >= 8;
  const bool is_fitted = earlier != nullptr && earlier->fit && earlier->fit->shapes == model.shapes;
  const auto fit =
      is_fitted ? earlier->fit
                : std::make_shared<const PairFit<Real>>(model.shapes, kHasRegisters ? kLanes : 0);
  RunRows<Real>* rows = &run_rows<FittedInMemory, Real, kLanes, kTable, RowOptions::kAsk>;
  if constexpr (kHasRegisters) {
    const bool is_plain = layout.of_rows == kOneKind && !model.diameters &&
                          model.truncation != Truncation::kForceShift;
    if (fit->in_registers.terms > 0) {
      rows = is_plain ? &run_rows<FittedInRegisters, Real, kLanes, kOneKind, RowOptions::kNone>
                      : &run_rows<FittedInRegisters, Real, kLanes, kTable, RowOptions::kAsk>;
    }
  }
  return make_kernel<FittedInMemory, Real, kLanes>(make_table(model, layout, fit), rows);
}

template <bool kNarrow>
KernelMakers makers() {
  return {&kernel_for<float, kClusterLanes<float, kNarrow>>,
          &kernel_for<double, kClusterLanes<double, kNarrow>>};
}

}  // namespace

KernelMakers target_fitted_makers(bool is_narrow) {
  return is_narrow ? makers<true>() : makers<false>();
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_fitted_makers);

KernelMakers fitted_makers(const SimdTarget& target) {
  KernelMakers makers;
  with_simd_target(target,
                   [&] { makers = HWY_DYNAMIC_DISPATCH(target_fitted_makers)(target.is_narrow); });
  return makers;
}

}  // namespace loup
#endif
