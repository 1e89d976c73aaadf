// Running, measuring and saving a live simulation.

#include "loup/live.hpp"

#include <fmt/format.h>

#include <utility>

#include "deck/tables.hpp"
#include "io/output_file.hpp"
#include "library/live_state.hpp"
#include "library/public_results.hpp"

namespace loup::live {

Simulation::Simulation(Deck deck, const RunOptions& options, Output output)
    : state_(std::make_unique<State>(options, output)) {
  state_->deck = std::move(deck.deck_);
  state_->deck->show(state_->deck->plan.warnings);
  state_->start();
}

Simulation::Simulation(std::unique_ptr<State> state) : state_(std::move(state)) {}
Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

/// The step at which a run has failed can still be read.
View::Access Simulation::access(Need need) const {
  StagedRun& run = need == Need::kClock && state_->staged ? *state_->staged : state_->run();
  return {run.simulation(), run.plan().physics.units};
}

bool Simulation::run(std::int64_t steps) {
  state_->require_rest("run");
  if (steps < 0 || steps > last_step() - step()) {
    throw InputError(fmt::format("cannot run {} steps: the deck's stages have {} left", steps,
                                 last_step() - step()));
  }
  return state_->run_to(step() + steps);
}

std::int64_t Simulation::last_step() const {
  return (state_->staged ? *state_->staged : state_->run()).schedule().last_step();
}

std::int64_t Simulation::observe(std::int64_t every, std::function<void()> callback) {
  if (every < 1 || every > kNever || !callback)
    throw InputError("observe() needs a number of steps, from 1, and a function");
  const Trigger trigger(every);
  state_->callbacks[++state_->callbacks_added] = {trigger, std::move(callback),
                                                  trigger.next_after(step())};
  state_->caller.next = std::min(state_->caller.next, trigger.next_after(step()));
  return state_->callbacks_added;
}

void Simulation::forget(std::int64_t observer) { state_->callbacks.erase(observer); }

void Simulation::poll(std::function<void()> function) {
  state_->require_rest("change the polling of");
  state_->poller.function = std::move(function);
}

std::map<std::string, double> Simulation::thermo() const {
  return state_->attempt([](StagedRun& run) {
    return run.simulation().thermo().by_name(run.simulation().engine().thermo_names());
  });
}

results::Analysis Simulation::analyze(std::string_view keys) const {
  StagedRun& run = state_->run();
  const AnalysisPlan plan = state_->deck->read_single_analysis(
      deck::parse_toml(keys, "the analysis"), run.simulation().box(),
      run.schedule().stage_before(step()));
  return to_public(state_->attempt([&](StagedRun&) { return run.analyst().measure_once(plan); }));
}

void Simulation::add_analysis(std::string_view keys) {
  state_->require_rest("add an analysis to");
  StagedRun& run = state_->run();
  const toml::table table = deck::parse_toml(keys, "the analysis");
  run.analyst().replan(state_->deck->read_analyses(run.schedule(), &table), true);
  state_->note_new_deck();
}

std::vector<results::Analysis> Simulation::analyses() const {
  std::vector<results::Analysis> all;
  for (const AnalysisResult& result : state_->run().analyst().results())
    all.push_back(to_public(result));
  return all;
}

std::string Simulation::checkpoint() const { return state_->checkpoint(); }

void Simulation::save_checkpoint(const std::filesystem::path& path) const {
  if (state_->writes_output) {
    if (std::error_code error; std::filesystem::weakly_canonical(path, error) ==
                               std::filesystem::weakly_canonical(output(), error))
      throw InputError(path.string() + " is the simulation's output; choose another name");
    if (!state_->is_running) state_->run_to(step());  // a file can be resumed once it has a frame
  }
  const std::string bytes = checkpoint();
  try {
    replace_file(path, [&](OutputFile& file) { file.append(bytes); });
  } catch (const RunError& error) {
    throw InputError(error.what());  // the simulation itself can go on
  }
}

Simulation Simulation::restore(std::string_view checkpoint, const std::string& name,
                               const std::vector<std::string>& overrides, const RunOptions& options,
                               Output output) {
  for (const std::string& assignment : overrides) {
    const std::string key = assignment.substr(0, assignment.find_first_of(".= "));
    if (key == "seed" || key == "output") continue;
    throw InputError(
        fmt::format("{}: only the seed and the keys of output can change when a simulation is "
                    "restored or copied",
                    assignment));
  }
  auto state = std::make_unique<State>(options, output);
  state->restore(checkpoint, name, overrides);
  return Simulation(std::move(state));
}

std::filesystem::path Simulation::output() const {
  return state_->writes_output ? state_->run().plan().output.file : "";
}

void Simulation::flush() {
  if (!state_->writes_output) return;
  if (!state_->is_running) run(0);  // the first step has its output even if no other was taken
  state_->attempt([&](StagedRun& run) {
    state_->update_parameters();
    run.sync_output();
  });
}

RunResult Simulation::finish() {
  state_->require_rest("finish or close");
  run(0);
  RunResult result = state_->attempt([](StagedRun& run) { return run.finish(); });
  result.thermo = thermo();
  return result;
}

}  // namespace loup::live
