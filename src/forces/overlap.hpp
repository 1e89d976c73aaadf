#pragma once

#include "neighbors/search.hpp"
#include "particles/domain.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// Throws an InputError that names the closest pair, if that is so close that the run would blow
/// up. With `are_moves_capped` a pair may be far closer. `least_distance` is that of any pair; it
/// mostly saves the search, which is slow.
void require_apart(const Domain& domain, const PairModel& model, const SearchKernels& kernels,
                   bool are_moves_capped, double least_distance);

/// Throws an UndefinedPair that names a pair of the block whose potential has no value, if there is
/// one.
void require_defined(const Domain& domain, const Block& block, const PairModel& model,
                     const SearchKernels& kernels);

}  // namespace loup
