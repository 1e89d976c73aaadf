#pragma once

#include "parallel/team.hpp"
#include "system/group.hpp"
#include "system/system.hpp"

namespace loup {

/// A group seen as one body, with unwrapped positions. All is 0 for an empty group.
struct Moments {
  double mass = 0;
  Vec3 centre;
  Vec3 velocity;
  Vec3 angular_momentum;  // about the centre
  Tensor spread{};        // the sum of mass * r r^T about the centre

  [[nodiscard]] Tensor inertia() const;
  [[nodiscard]] Vec3 angular_velocity() const;
};

/// The system must have its masses, velocities and images.
Moments moments_of(const System& system, const Group& group, Team& team);

/// Takes the motion of the group's centre of mass out of its velocities.
void stop_drift(System& system, const Group& group, Team& team, const Axes& axes = kAllAxes);

/// Likewise its rotation about that centre.
void stop_rotation(System& system, const Group& group, Team& team);

}  // namespace loup
