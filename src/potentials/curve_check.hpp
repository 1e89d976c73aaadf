#pragma once

#include <optional>
#include <string>

#include "potentials/curve.hpp"
#include "potentials/pair_model.hpp"

// Checks of the potentials that users bring, made before the first step.

namespace loup {

struct CurveFlaw {
  double point;
  std::string what;  // as in "is not finite"
};

/// Looks from `high` down to `low` for a place where the energy or the force is not finite, or
/// where the force cannot account for the change of the energy. `unit` is a typical energy.
std::optional<CurveFlaw> find_flaw(const Curve& curve, double low, double high, double unit);

/// Throws an InputError that names the types and the distance, if a formula has a flaw anywhere
/// that a pair can reach, or a tail that is not finite.
void check_potentials(const PairModel& model, int dimension);

}  // namespace loup
