#pragma once

#include <memory>

#include "forces/pair_forces.hpp"

// Pair forces and measures that take the pairs one at a time, apart from the SIMD loop.

namespace loup {

/// Pair forces that depend on the positions alone. Each pair's force is rounded to a whole number
/// of quanta, so the order of the lists does not matter to the sums. For one rank only.
std::unique_ptr<PairForces> make_exact_pair_forces(const PairModel& model, const Domain& domain,
                                                   std::size_t cluster_size);

/// Gives each particle half of its pairs' energy and virial.
void add_pair_shares(const PairModel& model, const Domain& domain, Neighbors& neighbors,
                     SharesByBlock& shares);

}  // namespace loup
