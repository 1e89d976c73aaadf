#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "neighbors/domain.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

struct ClosestPair {
  std::array<std::int64_t, 2> ids{};
  double distance = std::numeric_limits<double>::infinity();
  double sigma = 1;

  /// Keeps the closer of the two.
  ClosestPair& operator+=(const ClosestPair& other) {
    if (other.distance / other.sigma < distance / sigma) *this = other;
    return *this;
  }
};

/// The listed pair that interacts at the least distance for its sigma. It is slow, and meant for
/// error messages.
ClosestPair closest_pair(const Domain& domain, const PairModel& model, std::size_t cluster_size);

}  // namespace loup
