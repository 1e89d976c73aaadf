#pragma once

#include "core/vec3.hpp"

namespace loup {

/// Totals over pairs.
struct PairSums {
  double energy = 0;
  Tensor virial{};  // of separation times force

  PairSums& operator+=(const PairSums& other) {
    energy += other.energy;
    for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += other.virial[k];
    return *this;
  }
};

}  // namespace loup
