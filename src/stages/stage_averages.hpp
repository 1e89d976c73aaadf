#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/h5md/reader.hpp"

#include "observables/fluctuations.hpp"
#include "stages/schedule.hpp"

namespace loup {

struct StageAverages {
  Stage stage;
  Ensemble ensemble;
  std::size_t rows = 0;
  std::vector<Quantity> series;       // in the order of the table; empty without rows
  std::vector<std::string> drifting;  // the names of those that are watched, and drift
  std::vector<Quantity> derived;      // from fluctuations
  std::optional<bool> converged;      // of a minimisation, if the file can tell
  std::vector<std::string> warnings;  // all that a reader of these values should know

  [[nodiscard]] bool minimizes() const { return ensemble.name == "minimum" && stage.steps > 0; }
};

/// Averages the rows that each stage wrote: those after its first step, or that one if it has no
/// steps. A minimising stage has no averages, so its values are those of its last row.
std::vector<StageAverages> average_stages(const H5mdReader& file, const ThermoTable& table);

bool is_finished(const std::vector<StageAverages>& stages, const ThermoTable& table);

}  // namespace loup
