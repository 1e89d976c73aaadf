#include "stages/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/machine.hpp"
#include "loup/error.hpp"
#include "neighbors/traffic.hpp"

namespace loup {
namespace {

constexpr int kWarmUpSteps = 100;  // enough for a hot lattice to melt
constexpr int kThermoEvery = 100;

/// An earlier stage of plain dynamics is cut to this many steps, and its ramps with it.
constexpr std::int64_t kMostStepsBefore = 1000;

std::size_t find_stage(const Plan& plan, const std::string& wanted) {
  const std::vector<Stage>& stages = plan.schedule.stages();
  std::optional<std::size_t> found;
  for (std::size_t n = 0; n < stages.size(); ++n) {
    const Stage& stage = stages[n];
    const bool beats_last = stage.moves_in_time() || !found || !stages[*found].moves_in_time();
    if (stage.steps > 0 &&
        (wanted.empty() ? beats_last : wanted == stage.name || wanted == std::to_string(n + 1)))
      found = n;
  }
  if (found) return *found;
  if (wanted.empty()) throw InputError(plan.name + ": a benchmark needs a stage with steps");
  throw InputError(fmt::format(
      "--stage {}: {} has no stage with steps that has this name or number", wanted, plan.name));
}

/// Whether all its steps are needed, because it takes overlaps out of the system.
bool undoes_overlaps(const Stage& stage) {
  return stage.method.allows_overlaps() || stage.method.pair;
}

/// Ends a run once a minimiser has converged.
class MinimumWatch final : public Observer {
 public:
  explicit MinimumWatch(Simulation& simulation) : simulation_(simulation) {
    is_due_at_minimum = true;
  }
  bool observe() override {
    simulation_.clock.last = simulation_.clock.step;
    return true;
  }

 private:
  Simulation& simulation_;
};

/// Reads the thermo values as often as a typical run does.
class ThermoReader final : public Observer {
 public:
  explicit ThermoReader(Simulation& simulation) : simulation_(simulation) {
    next = simulation.clock.step + kThermoEvery;
  }

  bool observe() override {
    simulation_.thermo();
    next += kThermoEvery;
    return true;
  }
  [[nodiscard]] bool needs_energy() const override { return true; }

 private:
  Simulation& simulation_;
};

/// Pauses a run at the first list build after some seconds, so that each stretch that is timed has
/// its fair share of builds.
class Timer final : public Observer {
 public:
  Timer(Simulation& simulation, double seconds) : simulation_(simulation), seconds_(seconds) {}

  void after_steps() override {
    if (next != kNever || ranks::any(watch_.seconds() < seconds_)) return;
    builds_ = simulation_.engine().profile().builds;
    next = simulation_.clock.step + 1;
    latest_ = next + 50;  // a solid may never need another list
  }

  bool observe() override {
    return simulation_.engine().profile().builds == builds_ && next++ < latest_;
  }

 private:
  Simulation& simulation_;
  double seconds_;
  Stopwatch watch_;
  std::int64_t builds_ = 0;
  std::int64_t latest_ = 0;
};

/// Returns the steps that it has taken.
std::int64_t run_for(Simulation& simulation, double seconds) {
  const std::int64_t first = simulation.clock.step;
  Timer timer(simulation, seconds);
  simulation.observers.push_back(&timer);  // as the last, it keeps no other from acting
  simulation.run();
  simulation.observers.pop_back();
  return simulation.clock.step - first;
}

void warm_up(Simulation& simulation) {
  Clock& clock = simulation.clock;
  clock.last = clock.ramp_stop = kNever / 2;
  simulation.run(clock.step + kWarmUpSteps);
}

}  // namespace

void with_stage(Plan plan, const std::string& wanted, const RunOptions& options,
                const std::function<void(Simulation&, const std::string&)>& use) {
  const std::size_t timed = find_stage(plan, wanted);
  const std::vector<Stage>& stages = plan.schedule.stages();
  Watchdog watchdog(options, {}, 0);
  Simulation simulation(options, watchdog);
  simulation.set_system(std::exchange(plan.system, {}));
  MinimumWatch watch(simulation);
  simulation.observers = {&watch};
  for (std::size_t n = 0; n <= timed; ++n) {
    const Stage& stage = stages[n];
    if (stage.steps == 0) continue;
    stage.set_clock(simulation.clock);
    if (simulation.has_engine()) {
      stage.method.continue_from(simulation.engine().method());
      simulation.set_method(stage.method);
    } else {
      simulation.start(plan.physics, stage.method, plan.temperature);
    }
    if (n == timed) break;
    if (!undoes_overlaps(stage)) simulation.clock.plan_run(std::min(stage.steps, kMostStepsBefore));
    simulation.run();
  }
  ThermoReader reader(simulation);
  simulation.observers = {&reader};
  const std::string& name = stages[timed].name;
  use(simulation, name.empty() ? fmt::format("stage {}", timed + 1)
                               : fmt::format("stage {} (\"{}\")", timed + 1, name));
}

Timing time_simulation(Simulation& simulation, int repeats, double seconds) {
  warm_up(simulation);
  run_for(simulation, 0);
  simulation.engine().reset_profile();
  const auto particles = static_cast<double>(simulation.size());
  Timing timing;
  const ranks::Traffic before = ranks::traffic();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Stopwatch watch;
    const std::int64_t steps = run_for(simulation, seconds);
    timing.rates.push_back(particles * static_cast<double>(steps) / watch.seconds());
    timing.steps += steps;
  }
  timing.profile = simulation.engine().profile();
  const ranks::Traffic after = ranks::traffic();
  const auto most_per_step = [&](std::int64_t count) {
    return ranks::max(static_cast<double>(count) / static_cast<double>(timing.steps));
  };
  timing.messages = most_per_step(after.messages - before.messages);
  timing.bytes = most_per_step(after.bytes - before.bytes);
  timing.collectives = most_per_step(after.collectives - before.collectives);
  timing.peak_memory = ranks::max(peak_memory());
  std::sort(timing.rates.begin(), timing.rates.end());
  return timing;
}

double time_steps(Simulation& simulation, std::int64_t steps,
                  const std::function<void()>& just_before) {
  warm_up(simulation);
  just_before();
  const Stopwatch watch;
  simulation.run(simulation.clock.step + steps);
  return watch.seconds() / static_cast<double>(steps);
}

StepTrace trace_simulation(Simulation& simulation, const std::vector<int>& threads,
                           std::int64_t steps, double seconds) {
  warm_up(simulation);
  Engine& engine = simulation.engine();
  engine.reset_profile();
  StepTrace trace{.steps = steps};
  simulation.team().set_trace(&trace.run.loops);
  const Stopwatch watch;
  if (steps > 0) {
    simulation.run(simulation.clock.step + steps);
  } else {
    trace.steps = run_for(simulation, seconds);
  }
  trace.run.seconds = watch.seconds();
  simulation.team().set_trace(nullptr);

  trace.blocks = engine.domain().blocks().size();
  for (const int count : threads) {
    const LineTraffic traffic =
        count_line_traffic(engine.domain(), count, engine.physics().double_precision);
    trace.lines.push_back(static_cast<double>(trace.steps) * traffic.in_step +
                          static_cast<double>(engine.profile().builds) * traffic.in_build);
  }
  return trace;
}

}  // namespace loup
