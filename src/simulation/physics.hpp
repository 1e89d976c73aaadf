#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "dynamics/constraints.hpp"
#include "neighbors/neighbors.hpp"
#include "observables/recorded_forces.hpp"
#include "potentials/bonded_style.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// What holds for a whole run. A Method says what holds for one stage.
struct Physics {
  Units units = kUnitSystems[0];
  bool double_precision = false;
  std::uint64_t seed = 0;
  std::optional<PairModel> pair;
  NeighborSettings neighbors;
  ExclusionRule excluded;
  BondedCoeffs bonded;
  ConstraintModel constraints;
  std::optional<Group> pinned;  // these keep their start velocities
  RecordedForces recorded_forces;
  bool records_shape = false;  // whether the edges and the shear strains are thermo series
  bool records_swaps = false;  // likewise the share of swaps that are accepted

  [[nodiscard]] bool has_pair_forces() const { return pair && pair->largest().interacts(); }
};

}  // namespace loup
