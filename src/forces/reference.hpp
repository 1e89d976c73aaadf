#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/box.hpp"
#include "forces/force_sums.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

struct ReferenceForces {
  std::vector<Vec3> forces;
  ForceSums sums;  // without the tail correction
};

/// Lennard-Jones forces by the plain sum over all pairs and periodic images. It shares no code
/// with the fast path, which tests hold against it.
ReferenceForces reference_forces(const PairModel& model, const Box& box,
                                 std::span<const Vec3> positions,
                                 std::span<const std::int32_t> types,
                                 const std::vector<std::array<std::int64_t, 2>>& excluded = {});

}  // namespace loup
