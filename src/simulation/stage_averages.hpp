#pragma once

#include <vector>

#include "io/h5md/reader.hpp"
#include "observables/average.hpp"
#include "simulation/schedule.hpp"

namespace loup {

struct StageAverages {
  std::size_t rows = 0;
  std::vector<Average> series;  // in the order of the table's names
};

/// Averages the rows that a stage wrote: those after its first step, or that one if it has no
/// steps.
StageAverages average_stage(const ThermoTable& table, const Stage& stage);

}  // namespace loup
