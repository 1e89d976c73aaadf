#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/state.hpp"
#include "potentials/bonded_style.hpp"

namespace loup::lammps {

/// What the style and coeff commands of bonds, angles or dihedrals have set.
struct BondedSettings {
  /// Whether a type may have the style that LAMMPS calls `name`.
  [[nodiscard]] bool offers(const std::string& name) const;

  /// One for each of `types`. Fails if one is missing.
  [[nodiscard]] std::vector<BondedCoeff> resolved(BondedKind kind, std::int64_t types) const;

  /// As both restart files and checkpoints hold it.
  void state(Archive& archive, BondedKind kind);

  std::string style = "none";
  std::vector<std::string> sub_styles;             // of a hybrid
  std::vector<std::optional<BondedCoeff>> coeffs;  // by type, as far as any has been given
};

}  // namespace loup::lammps
