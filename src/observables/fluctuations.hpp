#pragma once

#include <span>
#include <string>
#include <vector>

#include "observables/result.hpp"

namespace loup {

/// The equilibrium that a stage samples.
struct Ensemble {
  std::string name = "nve";  // or "nvt", "npt", "minimum" or "other"
  double temperature = 0;
  double pressure = 0;
};

/// Thermo rows of one stage. Energies are per particle.
struct FluctuatingSeries {
  std::span<const double> temperature;
  std::span<const double> kinetic;
  std::span<const double> potential;
  std::span<const double> volume;
};

/// The heat capacity for each particle and, at constant pressure, the compressibility and the
/// thermal expansion. Empty if the ensemble has no such formula or the rows are too few.
std::vector<Quantity> from_fluctuations(const Ensemble& ensemble, const FluctuatingSeries& series,
                                        double particles, const Units& units);

}  // namespace loup
