#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "forces/field.hpp"

// Fields whose numbers are formulas.

namespace loup {

using FieldOfNumbers = std::function<FieldPointer(std::span<const double> numbers)>;

/// At each step, the field that `make` gives for the values that `controls` then have. None of
/// them may vary in space. If all are constant, this is just that one field.
FieldPointer controlled_field(std::vector<Control> controls, FieldOfNumbers make);

// In these three, the formulas may use each particle's wrapped position.

/// Without a formula for one particle's `energy`, it reports none.
FieldPointer force_by_position(const VectorControl& force, std::optional<Control> energy,
                               Group group);
FieldPointer acceleration_by_position(const VectorControl& acceleration, Group group);
FieldPointer set_force_by_position(const VectorControl& force, Axes axes, Group group);

}  // namespace loup
