#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace loup {

/// The terms that join a fixed set of particles.
enum BondedKind : std::uint8_t { kBonds, kAngles, kDihedrals };

struct BondedKindNames {
  BondedKind kind;
  std::size_t members;
  std::string_view name, plural;
  std::string_view title;     // as in the headings of a data file
  std::string_view variable;  // that its energy depends on
};

inline constexpr std::array kBondedKinds{
    BondedKindNames{kBonds, 2, "bond", "bonds", "Bond", "r"},
    BondedKindNames{kAngles, 3, "angle", "angles", "Angle", "theta"},
    BondedKindNames{kDihedrals, 4, "dihedral", "dihedrals", "Dihedral", "phi"}};

/// The two that depend on an angle. They are handled alike, so most code loops over them.
inline constexpr std::array kAngularKinds{kAngles, kDihedrals};

}  // namespace loup
