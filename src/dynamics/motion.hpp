#pragma once

#include <array>
#include <vector>

#include "core/units.hpp"
#include "forces/forces.hpp"
#include "neighbors/domain.hpp"
#include "neighbors/neighbors.hpp"

namespace loup {

/// The kicks and drifts that integrators are made of.
///
/// A kick is only noted, and happens in the next pass over the particles. So the closing kick of
/// one step, the opening kick of the next and its drift all share one pass. Each kick is still
/// rounded on its own, which is why looking at the velocities in between changes no bit.
class Motion {
 public:
  /// `neighbors` is null in a system without pair forces.
  Motion(Domain& domain, Forces& forces, Neighbors* neighbors, const Units& units);

  /// velocity += dt * force / mass, with the forces as they are now. At most two can be waiting.
  void kick(double dt) { kicks_.at(kick_count_++) = dt; }

  /// position += dt * velocity
  void drift(double dt) { pass(dt, true); }

  /// Brings the velocities up to date. Call it before reading them or changing the forces.
  void settle() {
    if (kick_count_ > 0) pass(0, false);
  }

  /// Acceleration per force.
  [[nodiscard]] double inverse_mass(std::int32_t type) const { return inverse_masses_[type]; }

 private:
  void pass(double dt, bool drifts);

  Domain& domain_;
  Forces& forces_;
  Neighbors* neighbors_;
  std::vector<double> inverse_masses_;
  bool one_mass_;
  std::array<double, 2> kicks_{};
  std::size_t kick_count_ = 0;
};

}  // namespace loup
