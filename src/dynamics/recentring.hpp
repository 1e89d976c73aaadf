#pragma once

#include "core/vec3.hpp"
#include "system/group.hpp"

namespace loup {

class Domain;
class Motion;

/// Holds a group's centre of mass at one place, by shifting positions. Velocities stay as they are.
struct Recentring {
  Group group;
  Group shifted;
  Vec3 place;
  Axes axes = kAllAxes;
  Axes in_fractions{};  // along these, the place is a part of the box's bounds

  void apply(const Domain& domain, Motion& motion) const;
};

}  // namespace loup
