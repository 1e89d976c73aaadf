#pragma once

#include <cstdint>

#include "dynamics/thermometer.hpp"

// Changes to the velocities in the blocks of a domain, which must be settled. Every type must have
// a mass, and all functions are collective.

namespace loup {

/// The temperature that a group is to have.
struct TemperatureGoal {
  Group group;
  double temperature = 0;
  Thermometer thermometer;  // which says what the temperature is
  bool keeps_bias = false;  // the motion that the thermometer leaves out stays as it is
};

struct VelocityDraw {
  std::uint64_t seed = 0;
  bool is_normal = true;  // or else uniform
  bool stops_drift = true;
  bool stops_rotation = false;
  bool adds = false;  // to the velocities that are there
};

/// Throws InputError if there is no motion to scale.
void scale_velocities(const Domain& domain, const Units& units, const TemperatureGoal& goal);

/// Draws a velocity for each particle from its id, and scales them to exactly the temperature.
void draw_velocities(const Domain& domain, const Units& units, const TemperatureGoal& goal,
                     const VelocityDraw& draw);

/// The same for all particles of a start state, with the default draw.
void draw_velocities(System& system, double temperature, const Units& units, std::uint64_t seed,
                     Team& team);

/// Takes the motion of the group's centre of mass out of its velocities.
void stop_drift(const Domain& domain, const Group& group, const Axes& axes = kAllAxes);

/// Likewise its rotation about that centre.
void stop_rotation(const Domain& domain, const Group& group);

/// Does both of these, the second only if `is_angular`. With `keeps_energy` it then scales the
/// velocities back to their kinetic energy.
void stop_motion_of_whole(const Domain& domain, const Units& units, const Group& group,
                          const Axes& axes, bool is_angular, bool keeps_energy);

}  // namespace loup
