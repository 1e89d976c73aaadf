#include "loup/live.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/log.hpp"
#include "core/scoped.hpp"
#include "stages/staged_run.hpp"

namespace loup::live {
namespace {

/// Carries a callback's exception past the code that takes loup's errors for its own.
struct CallbackFailure {
  std::exception_ptr error;
};

class Callback final : public Observer {
 public:
  Callback(const Clock& clock, Trigger trigger, std::function<void()> function)
      : clock_(clock), trigger_(std::move(trigger)), function_(std::move(function)) {
    next = trigger_.next_after(clock.step);
  }

  bool observe() override {
    next = trigger_.next_after(clock_.step);
    try {
      function_();
    } catch (...) {
      throw CallbackFailure{std::current_exception()};
    }
    return true;
  }

 private:
  const Clock& clock_;
  Trigger trigger_;
  std::function<void()> function_;
};

}  // namespace

struct Simulation::State {
  State(Plan plan, const RunOptions& options, Output output)
      : run(std::move(plan), options, output == Output::kAsInDeck) {}

  /// An error in the middle of a step leaves the particles in no state to go on from.
  template <class Work>
  auto attempt(const Work& work) {
    if (!failure.empty()) throw RunError(failure);
    try {
      return work(run.simulation());
    } catch (const RunError& error) {
      failure = error.what();
      throw;
    }
  }

  template <class Pick>
  std::vector<Vector> gather(const Pick& pick) {
    return attempt([&](loup::Simulation& simulation) {
      std::vector<Vector> all(simulation.size());
      simulation.engine().for_each_particle([&](const Particle& particle, const Vec3& force) {
        const Vec3 value = pick(particle, force);
        all[particle.index] = {value[0], value[1], value[2]};
      });
      return all;
    });
  }

  void require_valid(std::span<const Vector> values, std::string_view what) {
    const loup::Simulation& simulation = run.simulation();
    if (values.size() != simulation.size()) {
      throw InputError(
          fmt::format("got a {} for {} of {} particles", what, values.size(), simulation.size()));
    }
    for (std::size_t p = 0; p < values.size(); ++p) {
      const auto [x, y, z] = values[p];
      if (is_finite({x, y, z}) && (z == 0 || simulation.dimension() == 3)) continue;
      throw InputError(fmt::format("the {} of particle {} is ({}, {}, {}); it must be finite{}",
                                   what, simulation.topology().id[p], x, y, z,
                                   simulation.dimension() == 2 ? ", with a z of 0" : ""));
    }
  }

  void require_rest(std::string_view call) const {
    if (is_running) throw InputError(fmt::format("a callback may not call {}", call));
  }

  StagedRun run;
  std::vector<std::unique_ptr<Observer>> callbacks;
  std::string failure;
  bool is_running = false;
};

Simulation::Simulation(Deck deck, const RunOptions& options, Output output) {
  for (const std::string& warning : deck.plan_->warnings) log::warn(warning);
  state_ = std::make_unique<State>(std::move(*deck.plan_), options, output);
  if (const std::optional<RunResult>& result = state_->run.earlier_result())
    throw InputError(result->output.string() + " is finished; give the deck more steps to go on");
}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

bool Simulation::run(std::int64_t steps) {
  state_->require_rest("run()");
  if (steps < 0 || steps > last_step() - step()) {
    throw InputError(fmt::format("cannot run {} steps: the deck's stages have {} left", steps,
                                 last_step() - step()));
  }
  const Scoped running(state_->is_running, true);
  try {
    return state_->attempt([&](loup::Simulation&) { return state_->run.run_to(step() + steps); });
  } catch (const CallbackFailure& failure) {
    std::rethrow_exception(failure.error);
  }
}

void Simulation::observe(std::int64_t every, std::function<void()> callback) {
  state_->require_rest("observe()");
  if (every < 1 || every > kNever || !callback)
    throw InputError("observe() needs a number of steps, from 1, and a function");
  loup::Simulation& simulation = state_->run.simulation();
  state_->callbacks.push_back(
      std::make_unique<Callback>(simulation.clock, Trigger(every), std::move(callback)));
  simulation.observers.push_back(state_->callbacks.back().get());
}

RunResult Simulation::finish() {
  state_->require_rest("finish()");
  run(0);  // the first step has its output even if no other was taken
  RunResult result = state_->attempt([&](loup::Simulation&) { return state_->run.finish(); });
  result.thermo = thermo();
  return result;
}

std::int64_t Simulation::step() const { return state_->run.simulation().clock.step; }
std::int64_t Simulation::last_step() const { return state_->run.schedule().last_step(); }
double Simulation::time() const { return state_->run.simulation().clock.time(); }

Vector Simulation::box_edges() const {
  const Vec3 edges = state_->run.simulation().box().edges;
  return {edges[0], edges[1], edges[2]};
}

Vector Simulation::box_tilts() const {
  const Vec3 tilt = state_->run.simulation().box().tilt;
  return {tilt[0], tilt[1], tilt[2]};
}

std::map<std::string, double> Simulation::thermo() const {
  return state_->attempt([](loup::Simulation& simulation) {
    return simulation.thermo().by_name(simulation.engine().thermo_names());
  });
}

std::vector<std::int64_t> Simulation::ids() const {
  return state_->run.simulation().topology().id.copy();
}

std::vector<Vector> Simulation::positions() const {
  return state_->gather([](const Particle& particle, const Vec3&) { return particle.position; });
}

std::vector<Vector> Simulation::velocities() const {
  return state_->gather([](const Particle& particle, const Vec3&) { return particle.velocity; });
}

std::vector<Vector> Simulation::forces() const {
  return state_->gather([](const Particle&, const Vec3& force) { return force; });
}

void Simulation::set_positions(std::span<const Vector> positions) {
  state_->require_valid(positions, "position");
  state_->attempt([&](loup::Simulation& simulation) {
    const Domain& domain = simulation.engine().domain();
    simulation.edit_blocks(true, [&](Block& block) {
      for (std::size_t k = 0; k < block.size(); ++k) {
        // The caller knows wrapped positions, so the image counts must be those of these.
        domain.wrap(block.index[k], block.position[k], block.image[k]);
        const auto [x, y, z] = positions[block.index[k]];
        block.position[k] = {x, y, z};
      }
    });
  });
}

void Simulation::set_velocities(std::span<const Vector> velocities) {
  state_->require_valid(velocities, "velocity");
  state_->attempt([&](loup::Simulation& simulation) {
    simulation.edit_blocks(false, [&](Block& block) {
      for (std::size_t k = 0; k < block.size(); ++k) {
        const auto [x, y, z] = velocities[block.index[k]];
        block.velocity[k] = {x, y, z};
      }
    });
  });
}

}  // namespace loup::live
