#pragma once

#include "core/vec3.hpp"
#include "formula/control.hpp"
#include "system/group.hpp"

namespace loup {

/// Pinned particles that move by formulas of the time. Each step moves them on from wherever they
/// are, so there is no state to save.
struct Move {
  Group group;
  VectorControl formulas;
  bool is_displacement = false;  // otherwise the formulas give the velocity

  /// The velocity with which a drift of `dt`, from the time `from` to `to`, lands on the path.
  [[nodiscard]] Vec3 mean_velocity(double from, double to, double dt) const;

  /// The velocity at `time`. A displacement is differentiated between there and `other`, the other
  /// end of the step, because it need not have a value outside the run.
  [[nodiscard]] Vec3 velocity(double time, double other) const;

 private:
  [[nodiscard]] Vec3 at(double time) const;
};

}  // namespace loup
