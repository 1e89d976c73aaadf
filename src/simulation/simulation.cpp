#include "simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <utility>

#include "core/log.hpp"
#include "core/machine.hpp"
#include "dynamics/freedom.hpp"
#include "io/checkpoint.hpp"
#include "io/h5md/recovery.hpp"
#include "io/lock_file.hpp"
#include "parallel/threads.hpp"
#include "simulation/analyst.hpp"
#include "simulation/drift_watch.hpp"
#include "simulation/provenance.hpp"
#include "simulation/recorder.hpp"
#include "simulation/reporter.hpp"
#include "simulation/resume.hpp"
#include "simulation/watchdog.hpp"

namespace loup {
namespace {

/// Whatever goes wrong while a start state is set up is the input's fault.
void start(Engine& engine, const Plan& plan) {
  try {
    engine.start(plan.temperature);
    engine.thermo();
    for (const Stage& stage : plan.schedule.stages()) {  // a minimiser leaves the velocities alone
      if (stage.steps == 0 || stage.method.minimizer) continue;
      // The engine counts the velocities of those that are free in the first stage.
      if (stage.method.frozen == engine.method().frozen)
        engine.baths().require_motion(stage.method);
      break;
    }
  } catch (const Error& error) {
    throw InputError(fmt::format("{}: system: {}", plan.name, error.what()));
  }
}

/// Where earlier stages have left the centre of mass a motion that the thermostat of this one would
/// keep for ever, and count as heat.
Axes axes_with_drift(const Plan& plan, const Stage& stage, int dimension) {
  const auto isolated = [&](const Stage& of) {
    return isolated_axes(of.method, plan.physics.pinned.empty() && !of.method.frozen, dimension);
  };
  Axes axes{};
  if (stage.method.thermostats.empty()) return axes;
  for (const Stage* earlier = &stage; earlier != plan.schedule.stages().data();) {
    if ((--earlier)->steps == 0) continue;
    for (int k = 0; k < 3; ++k) axes[k] = axes[k] || (isolated(stage)[k] && !isolated(*earlier)[k]);
    if (!earlier->method.thermostats.empty()) break;
  }
  return axes;
}

class Simulation {
 public:
  Simulation(Plan& plan, const RunOptions& options, const SimdTarget& target, Team& team,
             const Beginning& beginning)
      : plan_(plan),
        platform_(describe_platform(target)),
        watchdog_(options, plan.output, plan.system.size()),
        engine_(std::exchange(plan.system, {}), plan.physics,
                plan.schedule.stage_before(beginning.step).method, target, team),
        recorder_(engine_, plan.schedule, plan.output),
        analyst_(engine_, team, plan.analyses),
        drift_watch_(engine_.registry(), plan.schedule),
        step_(beginning.step) {
    if (beginning.checkpoint) {
      load_checkpoint(*beginning.checkpoint, engine_.registry());
      engine_.resume();
    } else {
      start(engine_, plan);
    }
    if (beginning.keeps_output) analyst_.keep_earlier_results(plan.output.file);
    ranks::barrier();  // no file changes until every rank has read what it needs, and found it good
    if (ranks::is_first()) {
      for (const auto& path : beginning.stale) std::filesystem::remove(path);
      if (beginning.backup) std::filesystem::rename(plan.output.file, *beginning.backup);
    }
    recorder_.open(beginning, describe_run(plan, target));
    watchdog_.note_progress();
  }

  RunResult run(Reporter& reporter) {
    engine_.reset_profile();
    const std::int64_t first_step = step_;
    bool is_observed = false;
    try {
      is_observed = observe(reporter);
      // Even a run that has to stop takes a step if it can, so that short jobs make headway.
      for (bool goes_on = is_observed; goes_on && step_ < plan_.schedule.last_step();
           goes_on = watchdog_.stop_reason().empty()) {
        const std::int64_t before = step_;
        advance(reporter);
        is_observed = observe(reporter);
        if (step_ < plan_.schedule.last_step()) reporter.warn(drift_watch_.verdict(step_));
        watchdog_.look(step_ - before);
        recorder_.throw_if_failed();
        reporter.progress(step_);
        if (watchdog_.checkpoint_is_due() || is_multiple(plan_.output.checkpoint_every)) save();
        engine_.account(Phase::kOutput);
      }
      if (is_observed || step_ > plan_.schedule.first_step()) save();  // else there is nothing yet
    } catch (const Error& error) {
      throw RunError(fmt::format("step {}: {}", step_, error.what()));
    }
    engine_.account(Phase::kOutput);
    RunResult result{
        is_observed && step_ == plan_.schedule.last_step(), step_, {}, plan_.output.file};
    if (result.finished) reporter.warn(drift_watch_.verdict(step_));
    reporter.summary(step_, engine_);
    const std::vector<double> values = last_row_.values(recorder_.thermo_names());
    for (const std::string& name : recorder_.thermo_names())
      result.thermo.emplace(name, values[result.thermo.size()]);
    if (!result.finished) explain_gaps(reporter, is_observed, step_ > first_step);
    reporter.note(result.finished
                      ? fmt::format("finished: wrote {}", result.output.string())
                      : fmt::format("stopped at step {} because {}; go on with --resume", step_,
                                    watchdog_.stop_reason()));
    return result;
  }

 private:
  /// Says what a stop has left undone.
  void explain_gaps(Reporter& reporter, bool is_observed, bool has_stepped) const {
    if (const std::string name = analyst_.first_due(step_); !name.empty()) {
      reporter.note(fmt::format(
          "analysis {} has given up its sample of this step, and takes it on resuming", name));
    }
    if (has_old_results_) reporter.note("there was no time to update the analyses in the output");
    if (!is_observed && !has_stepped && watchdog_.is_out_of_time()) {
      log::warn(fmt::format(
          "the analyses of step {} have taken all the time; the run may need a longer --walltime "
          "to get past them",
          step_));
    }
  }

  void begin(const Stage& stage) {
    watchdog_.expect_other_steps();
    Baths& baths = engine_.baths();
    stage.method.continue_from(engine_.method());
    engine_.begin(stage.method, plan_.schedule.reverses_at(step_));
    const MomentumRemoval removal{
        .axes = axes_with_drift(plan_, stage, engine_.domain().box().dimension)};
    if (removal.axes != Axes{}) baths.remove_momentum(removal);
    baths.require_motion(stage.method);
  }

  /// Steps on until something is due.
  void advance(Reporter& reporter) {
    const Stage& stage = plan_.schedule.stage_after(step_);
    if (step_ == stage.first_step) begin(stage);
    const OutputPlan& output = plan_.output;
    std::int64_t end = std::min({stage.last_step(), step_ + watchdog_.stride(),
                                 analyst_.next_after(step_), recorder_.next_log_frame(step_)});
    for (const auto every : {output.thermo_every, output.frames_every, output.checkpoint_every}) {
      if (every > 0) end = std::min(end, step_ - step_ % every + every);
    }
    const bool measure = end == stage.last_step() || recorder_.has_row_at(end) ||
                         recorder_.has_frame_at(end) || analyst_.measures_at(end);
    do {
      ++step_;
      engine_.step(stage.tick(step_, measure && step_ == end));
    } while (step_ < end && !watchdog_.stop_requested() && !engine_.has_converged());
    if (stage.method.minimizer && (engine_.has_converged() || step_ == stage.last_step())) {
      reporter.minimized(stage, step_, engine_.thermo());
      step_ = stage.last_step();
    }
    engine_.account(Phase::kIntegrate);
  }

  /// Returns false if the run has to stop with some of this left for when it resumes.
  bool observe(Reporter& reporter) {
    const bool has_samples = analyst_.observe(step_, plan_.schedule.time_at(step_), watchdog_);
    // A run counts as finished once it has its last frame, so the results go first.
    if (step_ == plan_.schedule.last_step() && !(has_samples && record_analyses())) return false;
    record(reporter);
    return has_samples;
  }

  void record(Reporter& reporter) {
    if (!recorder_.has_row_at(step_) && !recorder_.has_frame_at(step_)) return;
    const Thermo thermo = engine_.thermo();
    recorder_.record(step_, thermo);
    if (!recorder_.has_row_at(step_)) return;
    reporter.row(step_, thermo);
    drift_watch_.add_row(step_, thermo);
    last_row_ = thermo;
  }

  /// Returns false if the run has to stop first. A checkpoint holds all that the results come from.
  bool record_analyses() {
    const auto write = [&] {
      if (ranks::is_first()) recorder_.record_analyses(analyst_.results());
    };
    // A sample may have used up one grace already.
    has_old_results_ =
        analyst_.has_analyses() && !watchdog_.attempt_together(write, 2 * Watchdog::kGrace);
    return !has_old_results_;
  }

  [[nodiscard]] bool is_multiple(std::int64_t every) const {
    return every > 0 && step_ % every == 0;
  }

  void save() {
    if (saved_step_ == step_) return;
    const Stopwatch watch;
    watchdog_.begin_checkpoint();
    engine_.check_forces();  // a blown-up state must not push out a good checkpoint
    if (step_ < plan_.schedule.last_step()) record_analyses();
    recorder_.sync();
    save_checkpoint(plan_.output.file,
                    {step_, recorder_.last_frame(), recorder_.last_row(), platform_,
                     format_settings(plan_.settings)},
                    engine_.registry());
    ranks::barrier();  // the other ranks must not take it for saved while the first still writes
    saved_step_ = step_;
    watchdog_.note_checkpoint(watch.seconds());
  }

  const Plan& plan_;
  std::string platform_;
  Watchdog watchdog_;
  Engine engine_;
  Recorder recorder_;
  Analyst analyst_;
  DriftWatch drift_watch_;
  std::int64_t step_;
  std::int64_t saved_step_ = -1;
  bool has_old_results_ = false;
  Thermo last_row_;
};

int choose_threads(const Plan& plan, const RunOptions& options) {
  int threads = wanted_threads(options.threads);
  if (threads > usable_cores() && !options.oversubscribe) {
    log::warn(
        fmt::format("{} threads were asked for, but this process has {} core(s), so it uses "
                    "as many threads; the results are the same",
                    threads, usable_cores()));
    threads = usable_cores();
  }
  return useful_threads(plan, threads);
}

}  // namespace

RunResult simulate(Plan plan, const RunOptions& options) {
  for (const std::string& warning : plan.warnings) log::warn(warning);
  const SimdTarget target =
      find_simd_target(ranks::from_first(find_simd_target(options.simd).name));
  std::list<LockFile> locks;
  if (ranks::is_first()) {
    locks.emplace_back(plan.output.file);
    for (const auto& path : plan.output.also) locks.emplace_back(path);
    if (options.existing == Existing::kResume) h5::recover(plan.output.file);
  }
  ranks::barrier();
  const Beginning beginning = find_beginning(plan, options.existing, describe_platform(target));
  if (const auto seen = std::pair(beginning.step, beginning.keeps_output);
      ranks::from_first(seen.first) != seen.first ||
      ranks::from_first(seen.second) != seen.second) {
    throw InputError(
        fmt::format("rank {} does not see {} and its checkpoints as the first rank does; the ranks "
                    "need a shared file system",
                    ranks::own(), plan.output.file.string()));
  }
  if (beginning.already_finished) {
    if (options.report) log::info(plan.output.file.string() + " is finished; nothing to do");
    return *beginning.already_finished;
  }

  Team team(choose_threads(plan, options));
  std::string opening =
      fmt::format("loup {}: {} particles, {} precision, {}, {} thread{}", version(),
                  plan.system.size(), plan.physics.double_precision ? "double" : "mixed",
                  target.name, team.size(), team.size() > 1 ? "s" : "");
  if (ranks::count() > 1) opening += fmt::format(" on each of {} ranks", ranks::count());
  if (beginning.keeps_output) opening += fmt::format(", resuming from step {}", beginning.step);
  RunResult result;
  team.lead([&] {
    Simulation simulation(plan, options, target, team, beginning);
    Reporter reporter(options.report && ranks::is_first(), plan.schedule, beginning.step);
    reporter.note(opening);
    result = simulation.run(reporter);
  });
  return result;
}

void check_start(Plan plan) {
  Team team(useful_threads(plan, std::min(wanted_threads(0), usable_cores())));
  Engine engine(std::exchange(plan.system, {}), plan.physics, plan.schedule.stages().front().method,
                find_simd_target("auto"), team);
  start(engine, plan);
}

}  // namespace loup
