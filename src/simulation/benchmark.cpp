#include "simulation/benchmark.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/machine.hpp"
#include "loup/error.hpp"
#include "parallel/projection.hpp"
#include "simulation/simulation.hpp"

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

/// Ends a run at the first list build after some seconds, so that each stretch that is timed has
/// its fair share of builds.
class Timer final : public Observer {
 public:
  Timer(Simulation& simulation, double seconds) : simulation_(simulation), seconds_(seconds) {}

  void after_steps() override {
    if (next != kNever || ranks::any(watch_.seconds() < seconds_)) return;
    builds_ = simulation_.engine().profile().builds;
    next = simulation_.clock.step + 1;
    simulation_.clock.last = next + 50;  // a solid may never need another list
  }

  bool observe() override {
    if (simulation_.engine().profile().builds > builds_) simulation_.clock.last = next;
    ++next;
    return true;
  }

 private:
  Simulation& simulation_;
  double seconds_;
  Stopwatch watch_;
  std::int64_t builds_ = 0;
};

class Bench {
 public:
  Bench(Plan& plan, const SimdTarget& target, int threads)
      : options_{.threads = threads, .simd = target.name, .oversubscribe = true} {
    const Method& method = first_method(plan);
    simulation.clock.dt = method.dt;
    simulation.set_system(std::exchange(plan.system, {}));
    simulation.start(plan.physics, method, plan.temperature);
    simulation.observers = {&reader_};
    simulation.clock.last = kWarmUpSteps;
    simulation.run();
    run_for(0);
    simulation.engine().reset_profile();
  }

  /// Returns the steps that it has taken.
  std::int64_t run_for(double seconds) {
    Timer timer(simulation, seconds);
    simulation.observers = {&reader_, &timer};
    simulation.clock.first = simulation.clock.step;
    simulation.clock.last = kNever;
    simulation.run();
    simulation.observers.pop_back();
    return simulation.clock.step - simulation.clock.first;
  }

 private:
  RunOptions options_;
  Watchdog watchdog_{options_, {}, 0};

 public:
  Simulation simulation{options_, watchdog_};

 private:
  ThermoReader reader_{simulation};
};

}  // namespace

Timing time_plan(Plan plan, const SimdTarget& target, int threads, int repeats, double seconds) {
  const auto particles = static_cast<double>(plan.system.size());
  Bench bench(plan, target, threads);
  Timing timing;
  const ranks::Traffic before = ranks::traffic();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Stopwatch watch;
    const std::int64_t steps = bench.run_for(seconds);
    timing.rates.push_back(particles * static_cast<double>(steps) / watch.seconds());
    timing.steps += steps;
  }
  timing.profile = bench.simulation.engine().profile();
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

Projection project_plan(Plan plan, const SimdTarget& target, const std::vector<int>& threads,
                        double seconds) {
  Bench bench(plan, target, 1);
  LoopTrace trace;
  bench.simulation.team().set_trace(&trace);
  const Stopwatch watch;
  bench.run_for(seconds);
  const double taken = watch.seconds();

  Projection projection{bench.simulation.engine().domain().blocks().size(), 1};
  for (const auto& loop : trace)
    projection.serial_share -= std::accumulate(loop.begin(), loop.end(), 0.0) / taken;
  for (const int count : threads)
    projection.efficiencies.push_back(project_efficiency(trace, taken, count));
  return projection;
}

}  // namespace loup
