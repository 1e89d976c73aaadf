#pragma once

#include <memory>

#include "forces/pair_forces.hpp"
#include "system/bond_graph.hpp"

namespace loup {

/// The part of their pair force that bonded particles keep. The pair lists leave such pairs out,
/// and this adds them with their weights, in double precision. Null if `rule` has no weights.
/// `pair` must outlive it.
std::unique_ptr<ForceTerm> make_weighted_pairs(Domain& domain, const PairForces& pair,
                                               const ExclusionRule& rule);

}  // namespace loup
