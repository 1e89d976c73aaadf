#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"
#include "forces/pair_sums.hpp"
#include "neighbors/domain.hpp"

namespace loup {

/// The state of the whole system at one step. Energies are per particle.
struct Thermo {
  double temperature = 0;
  double potential_energy = 0;
  double kinetic_energy = 0;
  double total_energy = 0;
  double pressure = 0;
  double volume = 0;
  Tensor pressure_tensor{};
  Vec3 momentum;

  /// The series under /thermo and /observables.
  static std::vector<std::string> names();
  [[nodiscard]] std::vector<double> values() const;
};

/// The velocities must be settled, and `sums` measured at this step.
Thermo measure_thermo(const Domain& domain, const PairSums& sums, const Units& units);

}  // namespace loup
