#include "neighbors/search.hpp"

#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "neighbors/search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "neighbors/listing-inl.hpp"
#include "neighbors/movement-inl.hpp"
#include "neighbors/sites-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

template <typename Real, bool kNarrow>
SearchKernels kernels_for() {
  constexpr std::size_t kCluster =
      cluster_lanes<Real>(hn::MaxLanes(hn::ScalableTag<Real>()), kNarrow);
  return {&select_ghosts,
          &find_pairs<kCluster>,
          &find_sites<kCluster>,
          &measure_movement<kCluster>,
          &load_sites<false, float>,
          &sift_singles<float>,
          &sift_row<kCluster>,
          &square_distances,
          kCluster};
}

}  // namespace

SearchKernels target_search_kernels(bool double_precision, bool is_narrow) {
  if (is_narrow) return double_precision ? kernels_for<double, true>() : kernels_for<float, true>();
  return double_precision ? kernels_for<double, false>() : kernels_for<float, false>();
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_search_kernels);

SearchKernels search_kernels(const SimdTarget& target, bool double_precision) {
  SearchKernels kernels{};
  with_simd_target(target, [&] {
    kernels = HWY_DYNAMIC_DISPATCH(target_search_kernels)(double_precision, target.is_narrow);
  });
  return kernels;
}

}  // namespace loup
#endif
