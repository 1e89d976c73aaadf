#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "simulation/simulation.hpp"
#include "stages/analyst.hpp"
#include "stages/schedule.hpp"

namespace loup {

/// Ends a stage once the value that its goal names has a small enough error bar.
class GoalWatch : public Observer, public Stateful {
 public:
  /// `end_stage` is called, with a line for the log, when a goal has been met at the present step.
  GoalWatch(Simulation& simulation, const Schedule& schedule, Analyst& analyst,
            std::function<void(const std::string&)> end_stage);

  /// Throws InputError unless the run measures what the goal of this stage names.
  void check(const Stage& stage, const std::vector<AnalysisPlan>& analyses) const;

  bool observe() override;
  [[nodiscard]] bool needs_energy() const override { return true; }

  void state(Archive& archive) override;

 private:
  /// The first step after this one at which the goal's value gets a sample.
  [[nodiscard]] std::int64_t next_sample(const Goal& goal, std::int64_t step) const;
  /// Returns the number of samples that the goal's value has then.
  std::int64_t take_sample(const Stage& stage);
  /// Nothing if the samples so far do not give it.
  [[nodiscard]] std::optional<Quantity> present_value(const Stage& stage) const;
  void judge(const Stage& stage);

  Simulation& simulation_;
  const Schedule& schedule_;
  Analyst& analyst_;
  std::function<void(const std::string&)> end_stage_;

  std::int64_t judged_step_ = -1;
  std::int64_t stage_start_ = -1;  // of the stage that the next two belong to
  std::int64_t passes_ = 0;        // how many looks in a row have found the goal met
  std::vector<double> rows_;       // the thermo values that the goal needs, row after row
};

}  // namespace loup
