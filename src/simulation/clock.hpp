#pragma once

#include <cstdint>

#include "core/tick.hpp"

namespace loup {

/// The step and the time of a simulation. Restart files hold its bytes, so its layout is fixed.
struct Clock {
  std::int64_t step = 0;
  double dt = 0.005;
  std::int64_t marked_step = 0;  // the time is counted from this step,
  double marked_time = 0;        // at which it had this value
  std::int64_t first = 0;        // the first and the last step of the present run
  std::int64_t last = 0;
  std::int64_t ramp_start = 0;  // the steps between which ramps go, which may span several runs
  std::int64_t ramp_stop = 0;

  /// It is computed, not summed, so cutting a run in two or resuming it changes no bit.
  [[nodiscard]] double time() const { return time_at(step); }
  [[nodiscard]] double time_at(std::int64_t other_step) const {
    return marked_time + static_cast<double>(other_step - marked_step) * dt;
  }

  /// How far the ramps have come, from 0 to 1.
  [[nodiscard]] double progress() const {
    if (ramp_stop == ramp_start) return 0;
    return static_cast<double>(step - ramp_start) / static_cast<double>(ramp_stop - ramp_start);
  }

  /// Counts the time from the present step on, as it must be before the time step changes.
  void mark_time() {
    marked_time = time();
    marked_step = step;
  }

  /// Makes the next so many steps the run, and the span of its ramps.
  void plan_run(std::int64_t steps) {
    ramp_start = first = step;
    ramp_stop = last = step + steps;
  }

  [[nodiscard]] Tick tick(std::int64_t count, bool measure = false) const {
    return {step, count, progress(), measure, time(), time_at(first)};
  }
};

}  // namespace loup
