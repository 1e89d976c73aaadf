#include <algorithm>
#include <tuple>

#include "forces/pair_kernel.hpp"
#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pair_styles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "forces/pair_loop-inl.hpp"
#include "potentials/lennard_jones-inl.hpp"
#include "potentials/soft-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

template <class Potential, typename Real>
PairTable<Real> make_table(const PairModel& model) {
  using Table = PairTable<Real>;
  constexpr std::size_t kEntries = kTableEntries<Potential, Real>;
  Table table;
  table.length_unit = model.largest().sigma;
  table.energy_unit = model.largest().epsilon * Potential::kEnergyUnit;
  table.types = model.types;
  table.stride = std::max(model.types, hn::MaxLanes(hn::ScalableTag<Real>()));
  table.values.reset(model.types * kEntries * table.stride);
  std::fill(table.values.begin(), table.values.end(), 0);
  for (std::size_t a = 0; a < model.types; ++a) {
    for (std::size_t b = 0; b < model.types; ++b) {
      PairParameters pair = model.of(a, b);
      if (!pair.interacts()) continue;
      pair = {pair.epsilon / table.energy_unit, pair.sigma / table.length_unit,
              pair.cutoff / table.length_unit};
      const auto set = [&](std::size_t entry, double value) {
        table.values[(a * kEntries + entry) * table.stride + b] = static_cast<Real>(value);
      };
      const PairValue end = Potential::at(pair, pair.cutoff);
      const double force = model.truncation == Truncation::kForceShift ? end.force : 0;
      set(Table::kCutoff2, pair.cutoff * pair.cutoff);
      set(Table::kCutoffForce, force);
      if (model.truncation != Truncation::kCut) {
        set(Table::kEnergyOffset, -end.energy - force * pair.cutoff);
      }
      std::size_t entry = Table::kCoefficients;
      for (const double value : Potential::coefficients(pair)) set(entry++, value);
    }
  }
  return table;
}

template <class Potential, typename Real, bool kNarrow, bool kMixture, bool kForceShift>
PairKernel<Real> make_variant(const PairModel& model) {
  constexpr std::size_t kLanes =
      cluster_lanes<Real>(hn::MaxLanes(hn::ScalableTag<Real>()), kNarrow);
  return {make_table<Potential, Real>(model),
          &PairLoop<Potential, Real, kLanes, kMixture, kForceShift, false>::run,
          &PairLoop<Potential, Real, kLanes, kMixture, kForceShift, true>::run};
}

template <class Potential, typename Real, bool kNarrow>
PairKernel<Real> make_kernel(const PairModel& model) {
  const bool mixture = std::any_of(model.pairs.begin(), model.pairs.end(),
                                   [&](const auto& pair) { return pair != model.pairs[0]; });
  if (model.truncation == Truncation::kForceShift) {
    return mixture ? make_variant<Potential, Real, kNarrow, true, true>(model)
                   : make_variant<Potential, Real, kNarrow, false, true>(model);
  }
  return mixture ? make_variant<Potential, Real, kNarrow, true, false>(model)
                 : make_variant<Potential, Real, kNarrow, false, false>(model);
}

template <class Potential, bool kNarrow>
PairStyle style(std::string_view name) {
  PairStyle entry{name, Potential::kIsSoft, &Potential::at, &Potential::tail};
  if constexpr (Potential::kIsSoft) {  // it runs briefly, so one variant will do
    entry.float_kernel = &make_variant<Potential, float, kNarrow, true, false>;
    entry.double_kernel = &make_variant<Potential, double, kNarrow, true, false>;
  } else {
    entry.float_kernel = &make_kernel<Potential, float, kNarrow>;
    entry.double_kernel = &make_kernel<Potential, double, kNarrow>;
  }
  return entry;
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
