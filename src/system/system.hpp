#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "core/box.hpp"
#include "core/sequence.hpp"
#include "core/vec3.hpp"
#include "parallel/ranks.hpp"

namespace loup {

/// Pair tables grow as the square of this.
inline constexpr int kMaxTypes = 1024;

struct ParticleType {
  std::string name;            // an element or a label; empty if the type has only its number
  std::optional<double> mass;  // empty until a file or the deck gives one
};

/// A link between two particles. The deck says, for each type, whether it is a spring or rigid.
struct Bond {
  std::array<std::int64_t, 2> ends;  // places in the topology; never the same twice
  std::int64_t type = 0;

  bool operator==(const Bond&) const = default;
};

/// The force of one type of bond.
///   harmonic: u = k/2 (r - length)^2
///   fene:     u = -k/2 length^2 ln(1 - r^2 / length^2), plus the repulsive part of Lennard-Jones
///             if epsilon is above 0
struct BondCoeff {
  std::string style;  // empty for a type that has no force, such as a rigid one
  double k = 0;
  std::optional<double> length;  // empty: each bond's own, in the start state
  double epsilon = 0;
  double sigma = 1;

  [[nodiscard]] bool lacks_length() const { return !style.empty() && !length; }
  bool operator==(const BondCoeff&) const = default;
};

/// The part of `count` particles that this rank holds.
inline ranks::Slice held_of(std::size_t count, bool is_sliced) {
  return is_sliced ? ranks::slice_of(count) : ranks::Slice{0, count};
}

/// What stays the same during a run: which particles there are, in order of rising id.
///
/// On several ranks it may be sliced. Each rank then holds the types, molecules and diameters of its slice of
/// the particles, and one run of the bonds. Every rank has all ids, which take no memory if they
/// rise in equal steps.
struct Topology {
  std::vector<ParticleType> types;
  Sequence<std::int64_t> id;           // from 1, possibly with gaps
  Sequence<std::int32_t> type;         // index into `types`
  std::vector<std::int64_t> molecule;  // from 1, and 0 for none; empty if no particle has one
  std::vector<double> diameter;        // empty if no particle has one
  /// Only a script's spheres have masses of their own. These must agree within each type by the
  /// time that a mass is needed.
  std::vector<double> own_mass;
  std::vector<Bond> bonds;
  std::int64_t bond_types = 0;

  bool is_sliced = false;
  std::size_t bonds_elsewhere = 0;  // these three describe the other ranks; see note_other_slices()
  bool has_molecules_elsewhere = false;
  bool has_diameters_elsewhere = false;

  [[nodiscard]] std::size_t size() const { return id.size(); }
  [[nodiscard]] std::size_t bond_count() const { return bonds.size() + bonds_elsewhere; }
  [[nodiscard]] bool has_molecules() const { return !molecule.empty() || has_molecules_elsewhere; }
  [[nodiscard]] bool has_diameters() const { return !diameter.empty() || has_diameters_elsewhere; }

  /// The places that `type` and `molecule` stand for.
  [[nodiscard]] ranks::Slice held() const { return held_of(size(), is_sliced); }
  // These three take one of those places.
  [[nodiscard]] std::int32_t type_at(std::size_t place) const { return type[place - held().begin]; }
  [[nodiscard]] std::int64_t molecule_at(std::size_t place) const {
    return molecule.empty() ? 0 : molecule[place - held().begin];
  }
  [[nodiscard]] double diameter_at(std::size_t place) const { return diameter[place - held().begin]; }
};

/// The volume of a sphere. A point has 1, so that its density is its mass, as in LAMMPS.
inline double sphere_volume(double diameter) {
  return diameter > 0 ? std::numbers::pi / 6 * diameter * diameter * diameter : 1;
}

/// The real numbers that a topology may have for each particle.
inline constexpr std::array kParticleNumbers{&Topology::diameter, &Topology::own_mass};

/// A start state. The arrays hold the same particles as the topology's `type`, in the same order.
struct System {
  Topology topology;
  Box box;
  std::vector<Vec3> position;  // need not lie inside the box
  std::vector<Vec3> velocity;  // empty if the source has none
  std::vector<Image> image;    // empty if the source has none

  [[nodiscard]] std::size_t size() const { return topology.size(); }
  [[nodiscard]] ranks::Slice held() const { return topology.held(); }
  [[nodiscard]] std::int64_t id_of_held(std::size_t k) const {
    return topology.id[held().begin + k];
  }
};

}  // namespace loup
