#pragma once

#include "neighbors/search.hpp"
#include "particles/domain.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// Throws an InputError that names the closest pair, if that is closer than `closest` times its
/// sigma. It is slow, so call it only if there is cause.
void require_apart(const Domain& domain, const PairModel& model, const SearchKernels& kernels,
                   double closest);

}  // namespace loup
