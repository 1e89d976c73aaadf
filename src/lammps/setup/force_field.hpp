#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "potentials/pair_model.hpp"
#include "system/bond_graph.hpp"
#include "system/system.hpp"

namespace loup::lammps {

struct Session;

/// What the pair and bond commands have set.
struct ForceField {
  struct Coeff {
    std::array<std::int64_t, 2> types;  // from 0, the lower first
    PairParameters values;
  };
  struct Pair {
    std::string style = "none";
    double cutoff = 0;
    bool shift = false;
    bool tail = false;
    std::string mixing = "geometric";
    std::vector<Coeff> coeffs;
  };

  void set(const Coeff& coeff);

  Pair pair;
  std::string bond_style = "none";
  std::vector<BondCoeff> bonds;
  std::array<bool, 3> special{};  // whether pairs one, two and three bonds apart interact
  std::vector<std::array<std::string, 3>> exclusions;  // "type" or "group", and two of those
};

/// With the unlike pairs mixed. Empty without a pair style. Fails if a coefficient is missing.
std::optional<PairModel> pair_model(const Session& session);

/// Turns off the pairs of types that neigh_modify excludes.
void apply_exclusions(const Session& session, PairModel& model);

/// Its epsilon is 0 for just those pairs of types that neigh_modify excludes.
PairModel listed_types(const Session& session);

/// The pairs that special_bonds takes out of the pair forces.
ExclusionRule special_bonds_rule(const Session& session);

/// One for each type. Fails if one is missing.
std::vector<BondCoeff> bond_coeffs(const Session& session);

}  // namespace loup::lammps
