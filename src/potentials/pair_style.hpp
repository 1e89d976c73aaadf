#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/formula.hpp"
#include "potentials/parameter.hpp"

namespace loup {

/// How a potential ends at the cutoff: as it is, with the energy shifted to zero, or with both
/// energy and force shifted to zero.
enum class Truncation { kCut, kShift, kForceShift };
inline constexpr std::array<std::string_view, 3> kTruncationNames{"cut", "shift", "force-shift"};

enum class Mixing { kLorentzBerthelot, kGeometric, kSixthPower };
inline constexpr std::array<std::string_view, 3> kMixingNames{"lorentz-berthelot", "geometric",
                                                              "sixth-power"};

/// A pair style as LAMMPS's scripts and data files write it.
struct LammpsForm {
  std::string name;
  /// The parameters that follow the name in pair_style, and those that follow the types in
  /// pair_coeff. One in square brackets may be left out.
  std::string settings, coefficients;
  bool has_tail = false;  // whether pair_modify tail has an effect
  std::string aliases;    // other names that fix adapt has for parameters, as in "d0=depth"
  std::optional<Truncation> truncation;  // if it is not up to pair_modify
  bool uses_diameters = false;
};

/// A kind of pair potential. Decks, scripts, files and the manual know a style only through this.
///
/// Its **values** for one pair of types are its parameters in their order, and then the cutoff.
struct PairStyle {
  std::string name;
  std::string energy;  // a formula of r and the values
  std::vector<Parameter> parameters;

  // These are formulas of the values. The first two are its units of energy and length, like the
  // epsilon and sigma of Lennard-Jones. Pairs that agree in these units share one fit. Without
  // them, loup estimates the units from the potential.
  std::string strength, size;
  std::string range = "cutoff";  // where the potential ends
  std::string condition;         // that the values must meet

  Mixing mixing = Mixing::kLorentzBerthelot;  // the default in decks
  std::vector<LammpsForm> forms;

  struct Compiled {
    Formula energy, strength, size, range, condition;  // only the first has r as an input
  } compiled;

  /// Fills `compiled`. A user's formula comes ready, with the inputs of energy_inputs().
  void compile(std::optional<Formula> own_energy = {});

  [[nodiscard]] std::size_t value_count() const { return parameters.size() + 1; }
  [[nodiscard]] std::vector<std::string> value_names() const;
  /// r and then the values.
  [[nodiscard]] std::vector<std::string> energy_inputs() const;
  /// value_count() if there is no such value.
  [[nodiscard]] std::size_t place_of(std::string_view value_name) const;
  /// The declaration of a value, which may be the cutoff.
  [[nodiscard]] const Parameter& value(std::size_t place) const;

  /// If not, it ends at a distance that its parameters fix.
  [[nodiscard]] bool has_cutoff() const { return compiled.range.uses(parameters.size()); }
  /// Its one parameter is the number of a table.
  [[nodiscard]] bool is_table() const { return name == "table"; }
  /// This one has a pair loop of its own.
  [[nodiscard]] bool is_lennard_jones() const { return name == "lj"; }

  /// The values for unlike types. Those that no rule gives are kNotGiven.
  [[nodiscard]] std::vector<double> mix(std::span<const double> a, std::span<const double> b,
                                        Mixing rule) const;

  /// Reads `words` into `values`, by the settings or the coefficients of a LammpsForm. Throws an
  /// InputError that names no place.
  void read_words(std::string_view layout, std::span<const std::string> words,
                  std::span<double> values) const;
  /// The reverse of that. Optional numbers are left out unless `in_full`.
  [[nodiscard]] std::string write_words(std::string_view layout, std::span<const double> values,
                                        bool in_full = true) const;
};

using PairStylePointer = std::shared_ptr<const PairStyle>;

/// All styles with a name. They are declared in pair_styles.cpp.
const std::vector<PairStylePointer>& pair_styles();

/// Null if there is none.
PairStylePointer find_pair_style(std::string_view name);

struct LammpsPairStyle {
  PairStylePointer style;  // null if there is none
  const LammpsForm* form = nullptr;
};
LammpsPairStyle find_lammps_pair_style(std::string_view name);

}  // namespace loup
