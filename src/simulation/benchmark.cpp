#include "simulation/benchmark.hpp"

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

class Runner {
 public:
  Runner(Plan& plan, const SimdTarget& target, Team& team)
      : engine_(std::exchange(plan.system, {}), plan.physics, first_method(plan), target, team) {
    engine_.start(plan.temperature);
    while (steps_ < kWarmUpSteps) step();
    finish_list();
    engine_.reset_profile();
  }

  /// Ends on a list build, so that each stretch has its fair share of them. Returns its steps.
  std::int64_t run_for(double seconds) {
    const std::int64_t before = steps_;
    for (const Stopwatch watch; ranks::any(watch.seconds() < seconds);) {
      step();
      if (ranks::count() > 1) finish_list();  // asking the ranks at every step would slow them
    }
    finish_list();
    engine_.account(Phase::kIntegrate);
    return steps_ - before;
  }

  [[nodiscard]] const Engine& engine() const { return engine_; }

 private:
  void step() {
    const bool measure = ++steps_ % kThermoEvery == 0;
    engine_.step({steps_, steps_, 0, measure});
    if (!measure) return;
    engine_.thermo();
    engine_.account(Phase::kOutput);
  }

  /// A solid may never need another list, hence the limit.
  void finish_list() {
    const std::int64_t builds = engine_.profile().builds;
    for (int k = 0; k < 50 && engine_.profile().builds == builds; ++k) step();
  }

  Engine engine_;

  std::int64_t steps_ = 0;
};

}  // namespace

Timing time_plan(Plan plan, const SimdTarget& target, int threads, int repeats, double seconds) {
  const auto particles = static_cast<double>(plan.system.size());
  Team team(useful_threads(plan, threads));
  Timing timing;
  team.lead([&] {
    Runner runner(plan, target, team);
    const ranks::Traffic before = ranks::traffic();
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const Stopwatch watch;
      const std::int64_t steps = runner.run_for(seconds);
      timing.rates.push_back(particles * static_cast<double>(steps) / watch.seconds());
      timing.steps += steps;
    }
    timing.profile = runner.engine().profile();
    const ranks::Traffic after = ranks::traffic();
    const auto most_per_step = [&](std::int64_t count) {
      return ranks::max(static_cast<double>(count) / static_cast<double>(timing.steps));
    };
    timing.messages = most_per_step(after.messages - before.messages);
    timing.bytes = most_per_step(after.bytes - before.bytes);
    timing.collectives = most_per_step(after.collectives - before.collectives);
    timing.peak_memory = ranks::max(peak_memory());
  });
  std::sort(timing.rates.begin(), timing.rates.end());
  return timing;
}

Projection project_plan(Plan plan, const SimdTarget& target, const std::vector<int>& threads,
                        double seconds) {
  Team team(1);
  Runner runner(plan, target, team);
  LoopTrace trace;
  team.set_trace(&trace);
  const Stopwatch watch;
  runner.run_for(seconds);
  const double taken = watch.seconds();

  Projection projection{runner.engine().domain().blocks().size(), 1};
  for (const auto& loop : trace)
    projection.serial_share -= std::accumulate(loop.begin(), loop.end(), 0.0) / taken;
  for (const int count : threads)
    projection.efficiencies.push_back(project_efficiency(trace, taken, count));
  return projection;
}

}  // namespace loup
