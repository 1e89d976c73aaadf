#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "lammps/commands.hpp"
#include "lammps/fail.hpp"
#include "lammps/run/world.hpp"
#include "lammps/setup/force_field.hpp"
#include "lammps/setup/lattice.hpp"
#include "lammps/shell.hpp"
#include "lammps/source.hpp"
#include "system/group.hpp"
#include "system/region.hpp"

namespace loup::lammps {

struct Clock {
  std::int64_t step = 0;
  double dt = 0.005;
  std::int64_t marked_step = 0;  // the time is counted from here
  double marked_time = 0;
  std::int64_t first = 0;  // of the last run
  std::int64_t last = 0;
  std::int64_t ramp_start = 0;
  std::int64_t ramp_stop = 0;

  [[nodiscard]] double time() const {
    return marked_time + static_cast<double>(step - marked_step) * dt;
  }
  /// How far the ramps have come, from 0 to 1.
  [[nodiscard]] double progress() const {
    if (ramp_stop == ramp_start) return 0;
    return static_cast<double>(step - ramp_start) / static_cast<double>(ramp_stop - ramp_start);
  }
};

/// What thermo_modify sets that others need too.
struct ThermoSettings {
  std::optional<bool> per_atom;
  std::string temperature = "thermo_temp";
  std::string pressure = "thermo_press";
  std::string lost = "error";
  std::int64_t row_step = 0;  // of the last row
  double row_seconds = 0;
};

/// What min_style and min_modify set.
struct MinimizerSettings {
  double longest_move = 0.1;
  std::string force_norm = "two";  // that it holds against its tolerance
  bool stops_atoms = false;        // it sets the velocities to 0
};

/// All that the commands have set up, and that `clear` forgets.
struct Session {
  explicit Session(Shell& owner);

  // These fail if there is none of that name.
  [[nodiscard]] const Group& group(const std::string& name) const;
  [[nodiscard]] const Region& region(const std::string& name) const;
  Compute& compute(const std::string& id);
  Fix& fix(const std::string& id);
  const Thermometer& thermometer(const std::string& compute_id);

  /// The atoms of a group that are now inside a region. An empty name stands for all space.
  Group inside(const std::string& group_name, const std::string& region_name);

  Compute& add(std::unique_ptr<Compute> compute);
  Fix& add(std::unique_ptr<Fix> fix);

  /// Keeps the groups right after atoms have come or gone. `old_place` is -1 for a new atom.
  void regroup(const std::function<std::int64_t(std::size_t)>& old_place);
  void remove_atoms(const Group& removed);
  /// Adds the atoms that `joins` accepts to a group, which is made if there is none.
  void extend_group(const std::string& name, const std::function<bool(std::size_t)>& joins);

  /// The length of 1 along each axis, by a command's `units` keyword.
  [[nodiscard]] Vec3 scale(const Args& args) const;
  [[nodiscard]] int types() const { return static_cast<int>(world.topology().types.size()); }
  [[nodiscard]] bool has_molecules() const {
    return atom_style != "atomic" && atom_style != "charge";
  }

  Shell& shell;
  std::int64_t version = 0;  // rises with each command and step
  bool is_running = false;
  Stopwatch run_watch;

  Units units = kUnitSystems[0];
  std::string atom_style = "atomic";
  Clock clock;
  LatticeSetting lattice;
  ForceField force_field;
  MinimizerSettings minimizer;
  bool has_just_minimized = false;  // the clock's time counts the iterations
  World world;

  std::map<std::string, Region> regions;
  std::map<std::string, Group> groups{{"all", {}}};
  std::map<std::string, std::unique_ptr<Compute>> computes;
  std::vector<std::unique_ptr<Fix>> fixes;
  std::map<std::int64_t, std::uint64_t> shakes;     // how often displace_atoms has used each seed
  std::map<std::string, std::string> saved_states;  // from a restart file, until they are claimed

  ThermoSettings thermo_settings;
  std::unique_ptr<Observer> thermo;
  std::map<std::string, std::unique_ptr<Observer>> dumps;
  std::map<std::size_t, std::unique_ptr<Observer>> restarts;  // by their number of files
};

template <class Style>
void add_fix(Session& session, const Args& args) {
  session.add(std::make_unique<Style>(session, args));
}

/// Returns `id` if it is made of letters, digits and underscores.
const std::string& checked_id(const std::string& id);

/// Says, once, that loup does by itself what a command asks for.
void note_tuning(Session& session, std::string_view command);

/// For each atom, if it grows with the system and thermo_modify's norm says so.
double normalised(double value, bool is_extensive, Session& session);

/// The clock without the time of the minimisations that came last. As in LAMMPS, iterations count
/// as time only until the next run, unless timestep or reset_timestep comes first.
Clock clock_for_next_run(const Session& session);

/// Renumbers the present step.
void reset_step(Session& session, std::int64_t step);

void write_restart(Session& session, const std::string& path);

/// `path` with the step in place of its *.
std::string with_step(std::string path, std::int64_t step, std::size_t digits = 1);

}  // namespace loup::lammps
