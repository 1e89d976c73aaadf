#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "dynamics/method.hpp"

namespace loup {

struct Stage {
  std::string name;
  std::int64_t steps = 0;
  Method method;
  bool reverse = false;
  std::int64_t first_step = 0;  // set by the schedule
  bool is_driven = false;       // a field can do work for ever, so its energy has no steady value

  [[nodiscard]] std::int64_t last_step() const { return first_step + steps; }

  [[nodiscard]] bool moves_in_time() const { return steps > 0 && !method.minimizer; }

  /// The force at which its minimiser stops; 0 without one.
  [[nodiscard]] double tolerance() const {
    return method.minimizer ? method.minimizer->tolerance : 0;
  }

  /// For the step that reaches `step`.
  [[nodiscard]] Tick tick(std::int64_t step, bool measure) const {
    return {step, step, static_cast<double>(step - first_step) / static_cast<double>(steps),
            measure};
  }
};

/// Stages in order, on one step counter.
class Schedule {
 public:
  explicit Schedule(std::int64_t first_step = 0) : first_step_(first_step) {}

  void add(Stage stage);

  [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }
  [[nodiscard]] std::int64_t first_step() const { return first_step_; }
  [[nodiscard]] std::int64_t last_step() const {
    return stages_.empty() ? first_step_ : stages_.back().last_step();
  }

  /// The stage that takes the run on from `step`, which must be before the last.
  [[nodiscard]] const Stage& stage_after(std::int64_t step) const;

  /// The stage that brought the run to `step`; the first one at the first step.
  [[nodiscard]] const Stage& stage_before(std::int64_t step) const {
    return step == first_step_ ? stages_.front() : stage_after(step - 1);
  }

  /// Whether the stages that begin here turn time round, all told.
  [[nodiscard]] bool reverses_at(std::int64_t step) const;

  /// Whether a stage in which no time passes ends here. Its result is that one measurement.
  [[nodiscard]] bool measures_at(std::int64_t step) const;

  /// The time since the first step. It is computed, not summed, so cutting a stage in two or
  /// resuming it changes no bit.
  [[nodiscard]] double time_at(std::int64_t step) const;

 private:
  std::int64_t first_step_;
  std::vector<Stage> stages_;
};

}  // namespace loup
