#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/state.hpp"
#include "potentials/pair_potential.hpp"

namespace loup::lammps {

/// What the pair commands have set.
struct PairSettings {
  /// The one style, or one of those of a hybrid.
  struct SubStyle {
    explicit SubStyle(const std::string& its_name = "zero");

    /// The coefficients, which are made when they are first needed.
    PairLayer& coefficients(std::size_t types);

    std::string name;
    LammpsPairStyle declared;
    std::vector<double> values;  // those that pair_style gives, and the defaults
    bool shift = false;
    bool tail = false;
    bool ignores_coefficients = false;
    std::string mixing = "geometric";
    std::optional<PairLayer> given;  // it acts on the pairs that have had a pair_coeff
  };

  [[nodiscard]] bool is_hybrid() const { return style.starts_with("hybrid"); }

  /// `number` counts the sub-styles of this name from 1. It may be 0 if there is only one.
  SubStyle& find(const std::string& name, std::int64_t number);

  /// With the unlike pairs mixed. Empty without a style. Fails if a coefficient is missing.
  [[nodiscard]] std::optional<PairPotential> potential(std::size_t types) const;

  /// As both restart files and checkpoints hold it.
  void state(Archive& archive, std::size_t types);

  std::string style = "none";
  std::vector<SubStyle> parts;
  std::set<TypePair> unpaired;  // by pair_coeff I J none
};

}  // namespace loup::lammps
