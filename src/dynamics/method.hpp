#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dynamics/box_relaxation.hpp"
#include "dynamics/recentring.hpp"
#include "forces/field.hpp"
#include "forces/walls.hpp"
#include "potentials/pair_model.hpp"
#include "system/group.hpp"

// What a stage does to the system. Values are in the run's units.

namespace loup {

/// A value that changes evenly over a stage.
struct Ramp {
  double from = 0;
  double to = 0;

  [[nodiscard]] double at(double progress) const { return from + progress * (to - from); }
};

struct Thermostat {
  std::string style;
  Ramp temperature;
  double tau = 0;
  Group group;
  Axes axes = kAllAxes;           // the parts of the velocity that it measures and changes
  std::optional<double> freedom;  // in place of the counted degrees of freedom
  std::uint64_t stream = 0;       // thermostats with different streams have unrelated noise
  int chain = 3;                  // nose-hoover: its length,
  double drag = 0;                // and the friction on it, in units of 1 / tau
  std::int64_t every = 1;         // rescale: it acts every so many steps,
  double window = 0;              // if the temperature is off by more than this,
  double fraction = 1;            // and removes this much of the difference
  bool zero_net_noise = false;    // langevin: the random forces on the group add up to nothing
  std::optional<Group> measured;  // for one that rescales: in place of `group`, as its thermometer
  std::function<void(Thermostat&)>
      update;  // may change the temperature or the groups before it acts
};

/// The barostat of Martyna, Tobias and Klein. It takes its temperature from the first thermostat.
struct Barostat {
  std::array<Ramp, 3> pressure;
  Axes axes = kAllAxes;    // periodic ones only
  bool coupled = true;     // whether they stretch as one,
  Axes linked = kAllAxes;  // and if so, which of them
  double tau = 0;
  int chain = 3;                    // of the piston's own thermostat
  double drag = 0;                  // friction on the piston and that chain, in units of 1 / tau
  std::optional<Vec3> fixed_point;  // that stays put; by default the box's origin
  /// The form of Shinoda, Shiga and Mikami (2004), as LAMMPS has it. Its terms of order 1/N differ
  /// from those that weight a volume by exactly V^N.
  struct Reference {
    double temperature;  // that the masses are made for
    Vec3 edges;          // of the box that unequal pressures refer to
  };
  std::optional<Reference> reference;
  /// For open faces that follow the particles: fits a box to them.
  std::function<void(Box&, const Extent&)> fit_faces;
};

struct Minimizer {
  double tolerance = 0;  // it has converged when no particle feels more force
  double max_move = 0;   // of a particle in one step
  std::optional<BoxRelaxation> box;
};

/// Takes the motion of its centre of mass from a group.
struct MomentumRemoval {
  std::int64_t every = 1;
  Group group;
  Axes axes = kAllAxes;
};

inline constexpr std::string_view kVelocityVerlet = "velocity-verlet";
inline constexpr std::string_view kFire = "fire";

struct Method {
  double dt = 0;
  std::string integrator{kVelocityVerlet};
  Minimizer minimizer;            // for kFire
  std::optional<PairModel> pair;  // in place of the run's
  Fields fields;
  std::vector<Wall> mirrors;    // reflecting walls
  std::optional<Group> frozen;  // these stay where they are, and keep their velocities for later

  // For velocity Verlet only.
  std::vector<Thermostat> thermostats;
  std::optional<Barostat> barostat;
  std::vector<MomentumRemoval> momentum_removals;
  std::vector<Recentring> recentrings;
  std::optional<double> max_move;  // limits the speeds, so that no step is longer
};

inline bool recentres_across_mirror(const Method& method) {
  for (const Recentring& recentring : method.recentrings) {
    for (const Wall& wall : method.mirrors) {
      if (recentring.axes[wall.axis]) return true;
    }
  }
  return false;
}

/// One step of a stage.
struct Tick {
  std::int64_t step = 0;   // the one that it reaches, for what happens every so many steps
  std::int64_t count = 0;  // keys the random numbers, so it must never repeat
  double progress = 0;     // for ramps: 1 at the stage's last step
  bool measure = false;    // whether the energy and the virial are wanted afterwards
};

}  // namespace loup
