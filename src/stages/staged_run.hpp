#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>

#include "io/lock_file.hpp"
#include "loup/loup.hpp"
#include "simulation/simulation.hpp"
#include "stages/analyst.hpp"
#include "stages/goal_watch.hpp"
#include "stages/plan.hpp"
#include "stages/recorder.hpp"
#include "stages/reporter.hpp"

namespace loup {

/// Where a live simulation stood when it saved a checkpoint, which is all in memory.
struct SavedRun {
  std::string_view bytes;
  std::string name;  // for messages
  CheckpointHeader header;
  Clock clock;
  bool has_begun_stage = false;
};

/// Takes a Simulation through the stages of a plan, and gives it the plan's outputs and analyses as
/// observers.
class StagedRun {
 public:
  /// Without `writes_output`, it touches no file. With it, the run begins where `options.existing`
  /// and the files that are there say, unless it goes on from `saved`. Throws InputError.
  StagedRun(Plan plan, const RunOptions& options, bool writes_output,
            const SavedRun* saved = nullptr);

  /// Set if the output was complete already. There is then no simulation.
  [[nodiscard]] const std::optional<RunResult>& earlier_result() const {
    return beginning_.already_finished;
  }

  Simulation& simulation() { return simulation_; }
  Schedule& schedule() { return plan_.schedule; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  Analyst& analyst() { return *analyst_; }
  /// Null without output.
  Recorder* recorder() { return writes_output_ ? &*recorder_ : nullptr; }

  /// Runs up to a step of the schedule. Returns false if it has been asked to stop before that. How
  /// a run is cut into such pieces changes no bit. Throws RunError.
  bool run_to(std::int64_t step);

  /// Saves a checkpoint, and says how the run has ended.
  RunResult finish();

  // These are for a program that gives the stages as it goes.

  /// Begins the stage that has just been added at the present step. If that throws, the engine is
  /// left halfway. The `analyses` are those that replan() will get.
  void begin_added_stage(const std::vector<AnalysisPlan>& analyses);
  /// Whether that has happened at this step, so that the engine has the method of the next stage.
  [[nodiscard]] bool has_begun_stage() const { return begun_at_ == simulation_.clock.step; }
  /// Follows a change to the stages that are still to come.
  void replan(std::vector<AnalysisPlan> analyses);
  /// Makes the last stage end at another step, which must be beyond its first.
  void resize_last_stage(std::int64_t last_step);
  /// Follows a change of the types or the diameters, which the pair potentials depend on.
  void note_new_kinds(std::vector<AnalysisPlan> analyses);

  /// Has the output and the checkpoints describe `whole`: the deck with all stages so far.
  void describe_as(const Plan& whole);

  /// Brings the analyses in the output up to date, and makes all output durable.
  void sync_output();
  /// Does that, if there is output, and returns the header for a checkpoint of this step.
  CheckpointHeader prepare_checkpoint();
  /// If it is set, this adds to the header of each checkpoint, before the output is synced.
  std::function<void(CheckpointHeader&)> complete_header;

 private:
  /// Says how a minimisation has ended. The steps that it has not needed are skipped.
  struct MinimumReport final : Observer {
    explicit MinimumReport(StagedRun& owner) : run(owner) {}
    void watch(std::int64_t last_step) {
      next = last_step;
      is_due_at_minimum = last_step != kNever;
    }
    bool observe() override;
    [[nodiscard]] bool needs_energy() const override { return true; }
    StagedRun& run;
  };

  void claim_output(const RunOptions& options, const SavedRun* saved);
  void start(const SavedRun* saved);
  void open_output();
  void begin(const Stage& stage);
  void spare_steps(std::span<const std::int64_t> of_stages);
  void end_stage_at_goal(const std::string& report);
  void run_stages(std::int64_t until);
  void explain_gaps();

  Plan plan_;
  bool writes_output_;
  std::list<LockFile> locks_;
  Watchdog watchdog_;
  Simulation simulation_;
  Beginning beginning_;
  std::optional<Reporter> reporter_;
  std::optional<Recorder> recorder_;  // even without output, since a checkpoint may have its part
  std::optional<Analyst> analyst_;
  std::optional<GoalWatch> goal_watch_;
  MinimumReport minimum_report_{*this};
  bool has_observed_ = true;  // all that is due at this step
  std::int64_t begun_at_ = -1;
};

/// Runs a plan's stages, with output and checkpoints, from its start or from where it was left.
RunResult simulate(Plan plan, const RunOptions& options);

/// Throws the InputError that simulate() would throw about the start state, and writes nothing.
void check_start(Plan plan);

}  // namespace loup
