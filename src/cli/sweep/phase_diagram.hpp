#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/sweep/critical_fit.hpp"

namespace loup::cli {

/// The slabs of one substance at several temperatures.
struct PhaseDiagram {
  std::string analysis;             // the name of the profile
  Point shared;                     // the varied keys that set it apart from other diagrams
  std::vector<Coexistence> points;  // from cold to hot
  std::size_t first_fitted = 0;     // those before it are too cold for the scaling law
  std::optional<CriticalFit> fit;
  std::vector<std::string> warnings;
};

/// None unless the sweep has `profile` slabs and varies their temperature. `keys` are the varied
/// ones other than the seed.
std::vector<PhaseDiagram> find_phase_diagrams(const std::vector<SeedGroup>& groups,
                                              const std::vector<std::string>& keys);

}  // namespace loup::cli
