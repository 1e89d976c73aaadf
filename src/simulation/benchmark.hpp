#pragma once

#include <cstdint>
#include <vector>

#include "parallel/simd.hpp"
#include "simulation/plan.hpp"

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

/// Warms a system up and times its first stage, without output, for about `seconds` a repeat.
Timing time_plan(Plan plan, const SimdTarget& target, int threads, int repeats, double seconds);

struct Projection {
  std::size_t blocks = 0;
  double serial_share = 0;
  std::vector<double> efficiencies;  // for each thread count asked for
};

/// Times every block of every loop on one thread, and projects the run onto more.
Projection project_plan(Plan plan, const SimdTarget& target, const std::vector<int>& threads,
                        double seconds);

}  // namespace loup
