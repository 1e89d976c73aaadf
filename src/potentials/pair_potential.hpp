#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "potentials/curve.hpp"
#include "potentials/pair_style.hpp"

namespace loup {

/// Two types, counted from 0.
using TypePair = std::array<int, 2>;

/// Calls `visit(a, b)` for each pair of types with a <= b.
template <class Visit>
void for_each_type_pair(std::size_t types, const Visit& visit) {
  for (int a = 0; a < static_cast<int>(types); ++a) {
    for (int b = a; b < static_cast<int>(types); ++b) visit(a, b);
  }
}

/// One style, with its values for each pair of types that it acts on.
struct PairLayer {
  /// It acts on no pair yet.
  PairLayer(PairStylePointer its_style, std::size_t type_count);

  [[nodiscard]] bool acts_on(int a, int b) const { return of(a, b).back() >= 0; }
  [[nodiscard]] std::span<const double> of(int a, int b) const {
    return {&values_[place_of(a, b)], style->value_count()};
  }
  void set(int a, int b, std::span<const double> values);
  void turn_off(int a, int b) { values_[place_of(a, b) + style->parameters.size()] = -1; }
  /// Makes room for at least this many types.
  void add_types(std::size_t count);

  /// Where the potential of a pair ends; 0 if the layer does not act on it.
  [[nodiscard]] double range(int a, int b) const;
  /// The length that stands for the size of such a pair; 0 if the style does not say.
  [[nodiscard]] double size(int a, int b) const;

  /// How LAMMPS knows it. Null if it does not, or needs a file for it.
  [[nodiscard]] const LammpsForm* lammps_form(bool uses_diameters) const;

  /// The values and the tables.
  void state(Archive& archive);

  bool operator==(const PairLayer&) const = default;

  PairStylePointer style;
  std::size_t types;
  Truncation truncation = Truncation::kCut;
  bool tail = false;
  Mixing mixing = Mixing::kLorentzBerthelot;  // that the values of unlike types came from
  std::vector<TablePointer> tables;           // of the table style

 private:
  [[nodiscard]] std::size_t place_of(std::size_t a, std::size_t b) const {
    const auto [low, high] = std::minmax(a, b);
    return (high * (high + 1) / 2 + low) * style->value_count();
  }

  std::vector<double> values_;
};

/// How the diameters of two particles stretch their potential: u(r) becomes u(r / mean), and the
/// cutoff grows by the same factor.
struct DiameterMixing {
  bool is_geometric = false;
  double nonadditivity = 0;  // of the arithmetic mean

  [[nodiscard]] double mean(double a, double b) const {
    return is_geometric ? std::sqrt(a * b) : (a + b) / 2 * (1 - nonadditivity * std::abs(a - b));
  }
  bool operator==(const DiameterMixing&) const = default;
};

/// The pair forces as a user has described them: the sum of some layers.
struct PairPotential {
  std::vector<PairLayer> layers;  // at least one
  std::optional<DiameterMixing> diameters;

  [[nodiscard]] std::size_t types() const { return layers[0].types; }
  /// The longest of all layers, before any diameters.
  [[nodiscard]] double range(int a, int b) const;
  /// Whether it is one style with a name, so that its numbers say all.
  [[nodiscard]] bool is_one_named_style() const;
  /// In TOML, with its tables named `table`.
  [[nodiscard]] std::string describe(const std::string& table) const;

  bool operator==(const PairPotential&) const = default;
};

}  // namespace loup
