#pragma once

#include <string>
#include <vector>

#include "io/h5md/reader.hpp"

#include "observables/fluctuations.hpp"
#include "simulation/schedule.hpp"

namespace loup {

struct StageAverages {
  Stage stage;
  Ensemble ensemble;
  std::size_t rows = 0;
  std::vector<Quantity> series;       // in the order of the table; empty without rows
  std::vector<std::string> drifting;  // the names of those that are watched, and drift
  std::vector<Quantity> derived;      // from fluctuations
};

/// Averages the rows that each stage wrote: those after its first step, or that one if it has no
/// steps.
std::vector<StageAverages> average_stages(const H5mdReader& file, const ThermoTable& table);

bool is_finished(const std::vector<StageAverages>& stages, const ThermoTable& table);

}  // namespace loup
