#pragma once

#include <array>
#include <string_view>

namespace loup {

/// The conversion factors of a unit system.
struct Units {
  std::string_view name;
  double boltzmann;  // energy per temperature
  double kinetic;    // energy per mass * velocity^2
  double pressure;   // pressure per energy / volume
  double density;    // mass density per mass / volume
};

/// The same systems and constants as LAMMPS, so that results agree with it to the last digits.
/// real: Å, fs, g/mol, kcal/mol, K, atm. metal: Å, ps, g/mol, eV, K, bar.
/// Both give mass densities in g/cm³.
inline constexpr std::array kUnitSystems{
    Units{"lj", 1, 1, 1, 1},
    Units{"real", 0.0019872067, 48.88821291 * 48.88821291, 68568.415, 1 / 0.602214129},
    Units{"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6, 1 / 0.602214129},
};

}  // namespace loup
