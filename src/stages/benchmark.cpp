#include "stages/benchmark.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/machine.hpp"
#include "loup/error.hpp"
#include "parallel/projection.hpp"

namespace loup {
namespace {

constexpr int kWarmUpSteps = 100;  // enough for a hot lattice to melt
constexpr int kThermoEvery = 100;

const Method& first_method(const Plan& plan) {
  if (plan.schedule.last_step() == plan.schedule.first_step()) {
    throw InputError(plan.name + ": a benchmark needs a stage with steps");
  }
  return plan.schedule.stage_after(plan.schedule.first_step()).method;
}

/// Reads the thermo values as often as a typical run does.
class ThermoReader final : public Observer {
 public:
  explicit ThermoReader(Simulation& simulation) : simulation_(simulation) { next = kThermoEvery; }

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
  run_for(simulation, 0);
  simulation.engine().reset_profile();
}

}  // namespace

void with_first_stage(Plan plan, const RunOptions& options,
                      const std::function<void(Simulation&)>& use) {
  const Method& method = first_method(plan);
  Watchdog watchdog(options, {}, 0);
  Simulation simulation(options, watchdog);
  simulation.clock.dt = method.dt;
  simulation.set_system(std::exchange(plan.system, {}));
  simulation.start(plan.physics, method, plan.temperature);
  ThermoReader reader(simulation);
  simulation.observers = {&reader};
  use(simulation);
}

Timing time_simulation(Simulation& simulation, int repeats, double seconds) {
  warm_up(simulation);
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

Projection project_simulation(Simulation& simulation, const std::vector<int>& threads,
                              double seconds) {
  warm_up(simulation);
  LoopTrace trace;
  simulation.team().set_trace(&trace);
  const Stopwatch watch;
  run_for(simulation, seconds);
  const double taken = watch.seconds();
  simulation.team().set_trace(nullptr);

  Projection projection{simulation.engine().domain().blocks().size(), 1};
  for (const auto& loop : trace)
    projection.serial_share -= std::accumulate(loop.begin(), loop.end(), 0.0) / taken;
  for (const int count : threads)
    projection.efficiencies.push_back(project_efficiency(trace, taken, count));
  return projection;
}

}  // namespace loup
