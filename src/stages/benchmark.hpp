#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "parallel/projection.hpp"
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

/// Starts one stage of a plan, without output, and hands it to `use` with its description.
///
/// `wanted` is the stage's name or number. If it is empty, that is the last stage in which time
/// passes. Those before it run first, as far as they prepare the system for it.
void with_stage(Plan plan, const std::string& wanted, const RunOptions& options,
                const std::function<void(Simulation&, const std::string&)>& use);

/// Warms a started simulation up and times it with its observers, for about `seconds` a repeat.
/// It goes on beyond the clock's last step, with all ramps held at their start.
Timing time_simulation(Simulation& simulation, int repeats, double seconds);

/// Warms a started simulation up, calls `just_before`, and returns the mean seconds of the same
/// `steps` that trace_simulation() takes.
double time_steps(Simulation& simulation, std::int64_t steps,
                  const std::function<void()>& just_before);

/// Some steps of a simulation on one thread, with the time of every block of every loop.
struct StepTrace {
  TracedRun run;
  std::int64_t steps = 0;
  std::size_t blocks = 0;
  std::vector<double> lines;  // for each thread count asked for, as project_seconds() takes them
};

/// Warms a started simulation up, and traces so many `steps`, or if that is 0 about `seconds`.
StepTrace trace_simulation(Simulation& simulation, const std::vector<int>& threads,
                           std::int64_t steps, double seconds);

}  // namespace loup
