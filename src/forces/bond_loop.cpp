#include "forces/bond_loop.hpp"

#include "parallel/simd_config.hpp"

// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/bond_loop.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "forces/site_forces-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace loup::HWY_NAMESPACE {
namespace {

using Tag = QuadTag<double>;
constexpr Tag kTag;
constexpr std::size_t kStep = hn::MaxLanes(kTag);

void separate(const ListedBond* bonds, const Vec3* positions, const Box& box, bool with_values,
              BondSeparations& apart, BondBatch& batch) {
  hn::Vec<Tag> edge[3], per_edge[3];
  for (int k = 0; k < 3; ++k) {
    edge[k] = hn::Set(kTag, box.periodic[k] ? box.edges[k] : 0);
    per_edge[k] = hn::Set(kTag, box.periodic[k] ? 1 / box.edges[k] : 0);
  }
  const bool is_tilted = box.is_tilted();
  const std::size_t size = divide_up(batch.size, 4) * 4;
  for (std::size_t n = 0; n < size; n += kStep) {
    Quads<Tag> quads;
    quads.load_differences([&](std::size_t lane) { return positions[bonds[n + lane].own].data(); },
                           [&](std::size_t lane) { return bonds[n + lane].partner->data(); });
#pragma GCC unroll 3
    for (int k = 2; k >= 0; --k) {
      const auto turns = hn::Round(hn::Mul(quads.v[k], per_edge[k]));
      quads.v[k] = hn::NegMulAdd(turns, edge[k], quads.v[k]);
      for (int j = 0; is_tilted && j < k; ++j)
        quads.v[j] = hn::NegMulAdd(turns, hn::Set(kTag, box.tilt[j + k - 1]), quads.v[j]);
      hn::StoreU(quads.v[k], kTag, &apart[k][n]);
    }
    hn::StoreU(quads.squared_length(), kTag, &batch.r2[n]);
    if (!with_values) continue;
    quads.load([&](std::size_t lane) { return &bonds[n + lane].values->k; });
    for (std::size_t k = 0; k < kQuad; ++k) hn::StoreU(quads.v[k], kTag, &batch.values[k][n]);
  }
}

bool add_forces(const ListedBond* bonds, const BondSeparations& apart, const BondBatch& batch,
                double safe2, double* quads) {
  auto is_sound = hn::FirstN(kTag, kStep);
  const std::size_t size = batch.size;
  for (std::size_t n = 0; n < size; n += kStep) {
    auto force = hn::LoadU(kTag, &batch.force_over_r[n]);
    if (n + kStep > size) force = hn::IfThenElseZero(hn::FirstN(kTag, size - n), force);
    is_sound = hn::And(is_sound, hn::Lt(hn::Abs(force), hn::Set(kTag, HUGE_VAL)));
    is_sound = hn::And(is_sound, hn::Le(hn::LoadU(kTag, &batch.r2[n]), hn::Set(kTag, safe2)));
    Quads<Tag> forces;
    for (int k = 0; k < 3; ++k) forces.v[k] = hn::Mul(force, hn::LoadU(kTag, &apart[k][n]));
    forces.v[3] = hn::Zero(kTag);
    forces.add_to_both<true>(
        [&](std::size_t lane) { return quads + kQuad * bonds[n + lane].own; },
        [&](std::size_t lane) { return quads + kQuad * bonds[n + lane].other; });
  }
  return hn::AllTrue(kTag, is_sound);
}

}  // namespace

BondLoop target_bond_loop() { return {&separate, &add_forces, &unpack_quads<double>}; }

}  // namespace loup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace loup {

HWY_EXPORT(target_bond_loop);

BondLoop bond_loop(const SimdTarget& target) {
  BondLoop loop{};
  with_simd_target(target, [&] { loop = HWY_DYNAMIC_DISPATCH(target_bond_loop)(); });
  return loop;
}

}  // namespace loup
#endif
