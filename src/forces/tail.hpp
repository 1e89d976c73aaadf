#pragma once

#include <vector>

#include "forces/force_sums.hpp"
#include "potentials/pair_model.hpp"
#include "system/system.hpp"

namespace loup {

/// What the pairs beyond the cutoff add in a uniform fluid.
class TailCorrection {
 public:
  /// It serves any model with the same DiameterMixing. Collective.
  TailCorrection(const PairModel& model, const Topology& topology, int dimension);

  /// The correction times the volume.
  [[nodiscard]] ForceSums times_volume(const PairModel& model) const;

 private:
  int dimension_;
  /// For each two types, the sum over their pairs of the volume by which diameters stretch these.
  /// It is empty without diameters.
  std::vector<double> stretched_pairs_;
  std::vector<std::int64_t> counts_;  // of each type
};

}  // namespace loup
