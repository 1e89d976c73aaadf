#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/state.hpp"
#include "potentials/curve.hpp"
#include "potentials/parameter.hpp"
#include "system/bonded_kind.hpp"

namespace loup {

/// A kind of potential for bonds, angles or dihedrals. Decks, scripts, files and the manual know a
/// style only through this.
struct BondedStyle {
  BondedKind kind;
  std::string name;
  /// A formula of the parameters, and of r, theta or phi. The angles are in radians. A formula of
  /// cos_theta or cos_phi in their place is several times faster.
  std::string energy;
  std::vector<Parameter> parameters;  // in the order that LAMMPS has
  std::string lammps_name;
  double lammps_factor = 1;  // the first parameter is this many times that of LAMMPS
  std::string condition;     // that the parameters must meet

  // compile() fills these.
  Formula formula;
  bool takes_cosine = false;

  /// A user's formula comes ready, with the inputs of energy_inputs().
  void compile(std::optional<Formula> own_energy = {});
  /// The distance or the angle, and then the parameters.
  [[nodiscard]] std::vector<std::string> energy_inputs() const;
  [[nodiscard]] bool is_table() const { return name == "table"; }
  /// Whether a name and some numbers say all about such a potential.
  [[nodiscard]] bool is_named() const { return !is_table() && name != "formula"; }
};

using BondedStylePointer = std::shared_ptr<const BondedStyle>;

/// All styles with a name, of all kinds. They are declared in bonded_styles.cpp.
const std::vector<BondedStylePointer>& bonded_styles();

/// `name` is that of decks, or with `&BondedStyle::lammps_name` that of scripts. Null if there is
/// no such style.
BondedStylePointer find_bonded_style(BondedKind kind, std::string_view name,
                                     std::string BondedStyle::*which = &BondedStyle::name);

/// The potential of one type of bond, angle or dihedral.
struct BondedCoeff {
  BondedStylePointer style;  // null for a type that has no force, such as a rigid bond
  /// The length of a harmonic bond may be kNotGiven. Each bond then has that of the start state.
  std::vector<double> values;
  TablePointer table;  // its angles are in degrees

  /// From the words that follow the type in LAMMPS. Throws an InputError that names no place.
  static BondedCoeff from_words(const BondedStylePointer& style,
                                std::span<const std::string> words);
  /// Each with a space before it.
  [[nodiscard]] std::string words() const;

  /// Files hold a name and a fixed number of values. A style that this does not know, or that is
  /// not named, gives no force.
  static BondedCoeff from_stored(BondedKind kind, std::string_view name,
                                 std::span<const double> values);
  [[nodiscard]] std::vector<double> stored_values(BondedKind kind) const;
  [[nodiscard]] std::string name() const { return style ? style->name : ""; }

  /// The parameter "length"; 0 if the style has none.
  [[nodiscard]] double length() const;
  [[nodiscard]] bool lacks_length() const { return !is_given(length()); }

  /// Throws an InputError that names no place, if the potential could not run.
  void check() const;
  [[nodiscard]] Curve curve() const;
  /// In TOML, as an entry of the list of tables `list`.
  [[nodiscard]] std::string describe(const std::string& list, std::size_t type) const;

  bool operator==(const BondedCoeff& other) const;
};

/// How many values a file holds for each type.
constexpr std::size_t stored_value_count(BondedKind kind) { return kind == kBonds ? 4 : 5; }

/// For each kind, one for each type.
using BondedCoeffs = std::array<std::vector<BondedCoeff>, kBondedKinds.size()>;

}  // namespace loup
