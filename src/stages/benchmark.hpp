#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "simulation/simulation.hpp"
#include "stages/plan.hpp"

namespace loup {

struct Timing {
  std::vector<double> rates;  // particle-steps per second, for each repeat, in rising order
  std::int64_t steps = 0;
  Profile profile;  // of this rank

  // The most of any rank; the first three for each step.
  double messages = 0;
  double bytes = 0;
  double collectives = 0;
  double peak_memory = 0;

  [[nodiscard]] double median() const {
    return (rates[(rates.size() - 1) / 2] + rates[rates.size() / 2]) / 2;
  }
};

/// Starts the first stage of a plan that has steps, without output, and hands it to `use`.
void with_first_stage(Plan plan, const RunOptions& options,
                      const std::function<void(Simulation&)>& use);

/// Warms a started simulation up and times it with its observers, for about `seconds` a repeat.
/// It goes on beyond the clock's last step, with all ramps held at their start.
Timing time_simulation(Simulation& simulation, int repeats, double seconds);

struct Projection {
  std::size_t blocks = 0;
  double serial_share = 0;
  std::vector<double> efficiencies;  // for each thread count asked for
};

/// Likewise times every block of every loop of a simulation on one thread, and projects the run
/// onto more.
Projection project_simulation(Simulation& simulation, const std::vector<int>& threads,
                              double seconds);

}  // namespace loup
