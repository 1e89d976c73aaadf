#pragma once

#include <span>
#include <vector>

#include "core/units.hpp"

namespace loup {

/// Turns the sums over the particles of a bin into means.
struct BinMeans {
  enum class Kind {
    kPerParticle,
    kPerSample,
    kNumberDensity,
    kMassDensity,
    kTemperature,  // from the sum of m v^2
  };

  /// `row` is the count of particles, and then one sum for each kind. All are added up over so many
  /// samples. An empty bin keeps its zeros.
  void normalise(std::span<double> row, double volume, double samples, const Units& units) const {
    const double count = row[0];
    row[0] /= samples;
    for (std::size_t k = 0; k < kinds.size() && count > 0; ++k) {
      double& value = row[k + 1];
      if (kinds[k] == Kind::kPerParticle) value /= count;
      if (kinds[k] == Kind::kPerSample) value /= samples;
      if (kinds[k] == Kind::kNumberDensity) value *= 1 / (volume * samples);
      if (kinds[k] == Kind::kMassDensity) value *= units.density / (volume * samples);
      if (kinds[k] == Kind::kTemperature) {
        const double freedom = samples * bin_freedom + count * particle_freedom;
        value *= units.kinetic / (freedom * units.boltzmann);
      }
    }
  }

  std::vector<Kind> kinds;
  double particle_freedom = 3;  // degrees of freedom of each particle,
  double bin_freedom = 0;       // and those that each bin has besides
};

}  // namespace loup
