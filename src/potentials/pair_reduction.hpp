#pragma once

#include <span>

#include "potentials/pair_model.hpp"
#include "system/system.hpp"

// From the potential that a user has described to the model that the engine runs.

namespace loup {

/// Each has a fit of its own, which takes some 50 kB.
inline constexpr std::size_t kMostPairShapes = 10'000;

/// Throws an InputError that names no place, if the values of a pair do not meet the condition of
/// their style or if there are too many shapes.
PairModel reduce(PairPotential potential);

/// The model for a potential that changes. `samples` are from the steps ahead, and the lists will
/// reach as far as any of them does.
PairModel reduce_changing(std::span<const PairPotential> samples,
                          std::shared_ptr<const PairChange> change);

/// Fills in PairModel::diameters_of_type, if the model uses diameters. Throws an InputError that
/// names no place if they do not suit it. Collective.
void note_diameters(PairModel& model, const Topology& topology);

}  // namespace loup
