#pragma once

#include <list>
#include <optional>
#include <string>

#include "io/lock_file.hpp"
#include "loup/loup.hpp"
#include "simulation/simulation.hpp"
#include "stages/analyst.hpp"
#include "stages/plan.hpp"
#include "stages/recorder.hpp"
#include "stages/reporter.hpp"

namespace loup {

/// Takes a Simulation through the stages of a plan, and gives it the plan's outputs and analyses as
/// observers.
class StagedRun {
 public:
  /// Without `writes_output`, it touches no file and runs no analysis. With it, the run begins
  /// where `options.existing` and the files that are there say. Throws InputError.
  StagedRun(Plan plan, const RunOptions& options, bool writes_output);

  /// Set if the output was complete already. There is then no simulation.
  [[nodiscard]] const std::optional<RunResult>& earlier_result() const {
    return beginning_.already_finished;
  }

  Simulation& simulation() { return simulation_; }
  [[nodiscard]] const Schedule& schedule() const { return plan_.schedule; }

  /// Runs up to a step of the schedule. Returns false if it has been asked to stop before that. How
  /// a run is cut into such pieces changes no bit. Throws RunError.
  bool run_to(std::int64_t step);

  /// Saves a checkpoint, and says how the run has ended.
  RunResult finish();

 private:
  /// Says how a minimisation has ended. The steps that it has not needed are skipped.
  struct MinimumReport final : Observer {
    explicit MinimumReport(StagedRun& owner) : run(owner) {}
    void watch(std::int64_t last_step) {
      next = last_step;
      is_due_at_minimum = true;
    }
    bool observe() override;
    [[nodiscard]] bool needs_energy() const override { return true; }
    StagedRun& run;
  };

  void claim_output(const RunOptions& options);
  void start();
  void open_output();
  void begin(const Stage& stage);
  void run_stages(std::int64_t until);
  CheckpointHeader prepare_checkpoint();
  void explain_gaps();

  Plan plan_;
  std::list<LockFile> locks_;
  Watchdog watchdog_;
  Simulation simulation_;
  Beginning beginning_;
  std::optional<Reporter> reporter_;
  std::optional<Recorder> recorder_;
  std::optional<Analyst> analyst_;
  MinimumReport minimum_report_{*this};
  bool has_observed_ = true;  // all that is due at this step
};

/// Runs a plan's stages, with output and checkpoints, from its start or from where it was left.
RunResult simulate(Plan plan, const RunOptions& options);

/// Throws the InputError that simulate() would throw about the start state, and writes nothing.
void check_start(Plan plan);

}  // namespace loup
