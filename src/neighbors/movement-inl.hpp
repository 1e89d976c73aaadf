// Highway includes this once for each target, hence the toggling guard.
#if defined(LOUP_MOVEMENT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LOUP_MOVEMENT_INL
#undef LOUP_MOVEMENT_INL
#else
#define LOUP_MOVEMENT_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <limits>

#include "particles/block.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// See SearchKernels::measure_movement.
template <std::size_t kCluster>
void measure_movement(Block& block, const Vec3& centre_now, const Triangular& unstrain) {
  constexpr hn::CappedTag<double, kCluster> kDoubles;
  constexpr hn::Rebind<float, decltype(kDoubles)> kHalf;
  constexpr std::size_t kStep = hn::MaxLanes(kDoubles);
  using Doubles = hn::Vec<decltype(kDoubles)>;
  const std::size_t size = block.size();
  const double* position = block.position[0].data();
  const float* reference[3];
  Doubles centre[3], scales[3], shears[3];
  for (int k = 0; k < 3; ++k) {
    reference[k] = block.reference[k].data();
    centre[k] = hn::Set(kDoubles, centre_now[k]);
    scales[k] = hn::Set(kDoubles, unstrain.diagonal[k]);
    shears[k] = hn::Set(kDoubles, unstrain.upper[k]);
  }
  const bool is_sheared = !unstrain.is_diagonal();
  float* cluster_moved2 = block.cluster_moved2.data();
  Doubles largest = hn::Zero(kDoubles);
  Doubles total = hn::Zero(kDoubles);  // a sum keeps a NaN, which a maximum may drop
  for (std::size_t first = 0; first < size; first += kCluster) {
    Doubles in_cluster = hn::Zero(kDoubles);
    for (std::size_t p = first; p < first + kCluster && p < size; p += kStep) {
      Doubles now[3];
      hn::LoadInterleaved3(kDoubles, position + 3 * p, now[0], now[1], now[2]);
      Doubles moved[3];
      for (int k = 0; k < 3; ++k) {
        const Doubles then = hn::PromoteTo(kDoubles, hn::LoadU(kHalf, reference[k] + p));
        now[k] = hn::Sub(now[k], centre[k]);
        moved[k] = hn::MulSub(now[k], scales[k], then);
      }
      if (is_sheared) {
        moved[0] = hn::MulAdd(now[1], shears[0], hn::MulAdd(now[2], shears[1], moved[0]));
        moved[1] = hn::MulAdd(now[2], shears[2], moved[1]);
      }
      Doubles moved2 = hn::Zero(kDoubles);
      for (const Doubles& along : moved) moved2 = hn::MulAdd(along, along, moved2);
      if (p + kStep > size) moved2 = hn::IfThenElseZero(hn::FirstN(kDoubles, size - p), moved2);
      in_cluster = hn::Max(in_cluster, moved2);
      total = hn::Add(total, moved2);
    }
    largest = hn::Max(largest, in_cluster);
    *cluster_moved2++ = static_cast<float>(hn::GetLane(hn::MaxOfLanes(kDoubles, in_cluster)));
  }
  block.moved2 = std::isfinite(hn::GetLane(hn::SumOfLanes(kDoubles, total)))
                     ? hn::GetLane(hn::MaxOfLanes(kDoubles, largest))
                     : std::numeric_limits<double>::infinity();
}

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
