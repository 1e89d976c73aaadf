#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "lammps/setup/bonded_settings.hpp"
#include "lammps/setup/pair_settings.hpp"
#include "potentials/pair_model.hpp"
#include "system/bond_graph.hpp"
#include "system/system.hpp"

namespace loup::lammps {

struct Session;

/// What the commands for pairs, bonds, angles and dihedrals have set.
struct ForceField {
  PairSettings pair;
  std::array<BondedSettings, kBondedKinds.size()> bonded;
  std::array<double, 3> special{};  // the weights of the pairs one, two and three bonds apart
  std::vector<std::array<std::string, 3>> exclusions;  // "type" or "group", and two of those
};

/// Any change needs a new engine.
ForceField& changed_force_field(Session& session);

/// The pairs of types with I <= J that two words such as 1*3 stand for.
std::vector<TypePair> type_pairs_in(const Session& session, const std::string& i,
                                    const std::string& j);

/// `words` are those that follow the types in pair_coeff.
void set_pair_coefficients(Session& session, const std::vector<TypePair>& pairs,
                           std::span<const std::string> words);

/// Checks the words that follow the name of a table style. `kinds` are the ways to interpolate.
void check_table_settings(const std::vector<std::string>& words, std::string_view kinds);
TablePointer read_script_table(Session& session, const std::string& file,
                               const std::string& keyword);

/// The pairs of types that neigh_modify does not exclude.
class ListedTypes {
 public:
  explicit ListedTypes(const Session& session);

  [[nodiscard]] bool contains(std::size_t a, std::size_t b) const {
    return excluded_.empty() || !excluded_[a * types_ + b];
  }
  /// Turns off the other pairs.
  void restrict(PairPotential& potential) const;

 private:
  std::size_t types_;
  std::vector<bool> excluded_;  // empty if none is
};

/// Checks a model for the atoms and the box of the session, and tells it their diameters.
void complete_pair_model(Session& session, PairModel& model);

/// The pairs that special_bonds takes out of the pair forces altogether.
ExclusionRule special_bonds_rule(const Session& session);

/// One for each type. Fails if one is missing.
BondedCoeffs bonded_coeffs(const Session& session);

}  // namespace loup::lammps
