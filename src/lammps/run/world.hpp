#pragma once

#include <array>
#include <map>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "core/units.hpp"
#include "forces/force_sums.hpp"
#include "system/system.hpp"

namespace loup {
class Engine;
class Team;
class Field;
struct Method;
struct FieldSums;
}  // namespace loup

namespace loup::lammps {

struct Session;

struct Boundary {
  struct Shrinking {
    Vec3 margin;                 // between the atoms and an s or m face
    std::array<Vec3, 2> limits;  // that the lower and upper m faces do not come inside
  };

  std::array<std::array<char, 2>, 3> faces{{{'p', 'p'}, {'p', 'p'}, {'p', 'p'}}};
  Shrinking shrinking;

  [[nodiscard]] bool follows_atoms() const;
  /// Moves the s and m faces of `box` to the atoms.
  void fit(Box& box, const Extent& atoms) const;
};

struct Energies {
  double pair = 0;  // with the tail

  double bond = 0;
  Tensor pair_virial{};
  Tensor bond_virial{};
};

enum class Task { kLook, kLookAtMinimum, kMove, kMinimize };

struct ForceNorms {
  double length = 0;
  double largest = 0;  // of the components
};

inline double mass_of(const System& system, std::size_t place) {
  return *system.topology.types[system.topology.type[place]].mass;
}
inline Vec3 upper_corner(const Box& box) { return box.origin + box.edges; }

/// The density of one unit of mass in one of volume, in LAMMPS's unit for it.
inline double mass_density_unit(const Units& units) {
  return units.name == "lj" ? 1 : 1 / 0.602214129;
}

/// The box and the atoms, and the engine that moves them.
///
/// The engine lives from run to run, until a command changes the atoms or the force field. Commands
/// see the atoms in order of id, in a copy that is brought up to date only when one looks.
class World {
 public:
  explicit World(Session& session);
  ~World();

  [[nodiscard]] bool has_box() const { return !system_.topology.types.empty(); }
  void require_box() const;
  void require_no_box() const;
  [[nodiscard]] int dimension() const { return system_.box.dimension; }
  void set_dimension(int dimension) { system_.box.dimension = dimension; }
  [[nodiscard]] const Topology& topology() const { return system_.topology; }
  [[nodiscard]] std::size_t size() const { return system_.size(); }
  Team& team() { return *team_; }

  void create(System system);
  void set_box(Box box, std::string_view verb);

  /// Shrinks the s and m faces onto the atoms.
  void fit_box();
  [[nodiscard]] bool box_changes() const;

  /// With wrapped positions, velocities and images.
  const System& now();
  /// Likewise, but fails unless every type has a mass.
  const System& weighed();
  System& edit();
  /// For changes of the velocities alone, which the engine outlives.
  System& edit_velocities();
  /// Follows an edit that may have left atoms unwrapped, or without velocities.
  void complete();

  const std::vector<Vec3>& forces();
  ForceNorms force_norms();
  Energies energies();
  /// Each atom's part of the energy and the virial.
  const std::vector<ParticleShare>& shares(bool of_pairs, bool of_bonds);
  double tail_energy();
  /// Of one of a fix's fields, which is looked at after the engine has been made. Zeros if the
  /// fix has not acted yet.
  FieldSums sums_of(const std::shared_ptr<const Field>& field);
  [[nodiscard]] std::int64_t builds() const;
  /// Hands the engine what edit_velocities() has changed.
  void send_velocities();

  /// Gives the engine the method that the fixes make, until end().
  Engine& begin(Task task);
  void end();
  void drop_engine();

  /// Rises whenever a command changes the atoms, their velocities or the force field.
  [[nodiscard]] std::int64_t edits() const { return edits_; }

  /// The engine has moved or changed the atoms.
  void note_change();
  /// Whether anyone has asked for an energy since the last call.
  bool take_energy_request() { return std::exchange(has_read_energy_, false); }

  Boundary boundary;
  bool is_computing_forces = false;

 private:
  void make_engine(const Method& method, bool double_precision);
  Engine& engine();
  Engine& measured_engine();

  Session& session_;
  System system_;
  std::int64_t edits_ = 0;
  bool is_current_ = true;
  bool has_new_velocities_ = false;
  bool has_read_energy_ = false;
  std::vector<Vec3> forces_;  // these two are empty until someone asks
  std::map<std::pair<bool, bool>, std::vector<ParticleShare>> shares_;
  std::unique_ptr<Team> team_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace loup::lammps
