#pragma once

#include <memory>

#include "forces/pair_forces.hpp"

namespace loup {

/// Pair forces that depend on the positions alone. Each pair's force is rounded to a whole number
/// of quanta, so the order of the lists does not matter to the sums. For one rank only.
std::unique_ptr<PairForces> make_exact_pair_forces(const PairModel& model, const Domain& domain,
                                                   const SearchKernels& kernels);

}  // namespace loup
