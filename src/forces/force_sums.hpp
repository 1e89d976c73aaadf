#pragma once

#include <algorithm>
#include <compare>
#include <limits>
#include <vector>

#include "core/vec3.hpp"

namespace loup {

/// What a computation of the forces finds beside them. Each level includes those before it, and
/// gives the same bits for them.
enum class Wanted { kForces, kVirial, kEnergy };

/// Totals over pairs or bonds.
struct ForceSums {
  double energy = 0;
  Tensor virial{};  // of separation times force

  void add(double pair_energy, const Vec3& apart, double force_over_r) {
    energy += pair_energy;
    add_outer_product(virial, apart, force_over_r);
  }

  ForceSums& operator+=(const ForceSums& other) {
    energy += other.energy;
    for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += other.virial[k];
    return *this;
  }
};

/// One particle's part of the energy and virial of its pairs and bonded terms.
using ParticleShare = ForceSums;

/// For each block, and each of its particles.
using SharesByBlock = std::vector<std::vector<ParticleShare>>;

/// What a pair loop measures on request.
struct PairMeasures {
  ForceSums sums;
  double least_distance = std::numeric_limits<double>::infinity();  // at most that of any pair
                                                                    // that interacts

  PairMeasures& operator+=(const PairMeasures& other) {
    sums += other.sums;
    least_distance = std::min(least_distance, other.least_distance);
    return *this;
  }
};

struct BondMeasures {
  ForceSums sums;
  double mean_length = 0;

  BondMeasures& operator+=(const BondMeasures& other) {
    sums += other.sums;
    mean_length += other.mean_length;
    return *this;
  }
};

/// What a field reports.
struct FieldSums {
  double energy = 0;
  Vec3 force;  // the total that it exerts; for one that replaces forces, the total that it found

  FieldSums& operator+=(const FieldSums& other) {
    energy += other.energy;
    force += other.force;
    return *this;
  }
};

/// A choice among the forces between particles.
struct Interactions {
  bool pairs = true, bonds = true, angles = true, dihedrals = true;

  // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the 0 in the generated comparison
  auto operator<=>(const Interactions&) const = default;
};

/// Energies and virials, as last measured.
struct ForceMeasures {
  PairMeasures pair;
  BondMeasures bonds;
  ForceSums angles, dihedrals;
  std::vector<FieldSums> fields;

  [[nodiscard]] ForceSums of(const Interactions& chosen) const {
    ForceSums sums = chosen.pairs ? pair.sums : ForceSums();
    if (chosen.bonds) sums += bonds.sums;
    if (chosen.angles) sums += angles;
    if (chosen.dihedrals) sums += dihedrals;
    return sums;
  }

  /// Fields add to the energy, but not to the virial.
  [[nodiscard]] ForceSums total() const {
    ForceSums sums = of({});
    for (const FieldSums& field : fields) sums.energy += field.energy;
    return sums;
  }
};

}  // namespace loup
