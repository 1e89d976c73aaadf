// The stages that a program gives a live simulation as it goes.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "deck/tables.hpp"
#include "library/live_state.hpp"

namespace loup::live {
namespace {

/// Whether the lists of one potential hold all pairs of another.
bool reaches_as_far(const PairModel& lists, const PairModel& other) {
  bool reaches = true;
  for_each_type_pair(lists.types, [&](int a, int b) {
    reaches &= other.of(a, b).cutoff <= lists.of(a, b).cutoff;
  });
  return reaches;
}

/// More steps would change a ramp, and a minimiser may have finished, or a goal been met.
bool has_fixed_length(const Stage& stage) {
  return stage.uses_progress || stage.goal ||
         (stage.method.minimizer && !stage.method.is_quasistatic());
}

/// Does all that is due at this step, since that belongs to the stages so far.
void prepare_for_new_steps(Simulation::State& state) {
  state.require_rest("run");
  const Recorder* recorder = state.run().recorder();
  if (recorder != nullptr && recorder->is_ahead())
    throw InputError("the output holds later steps; run the deck's stages up to them first");
  const std::int64_t step = state.core().clock.step;
  if (state.caller.next <= step ||
      (recorder != nullptr && recorder->next <= step && !state.is_fresh()))
    state.run_to(step);
}

/// Makes the last stage end after so many more steps. Returns false if it takes a new stage.
bool resize_last_stage(Simulation::State& state, std::int64_t steps) {
  Schedule& schedule = state.run().schedule();
  const std::int64_t step = state.core().clock.step;
  const Stage& last = schedule.stages().back();
  if (last.steps == 0 || steps <= 0 || steps > kNever - step) return false;
  if (last.method.varies_in_time()) {  // its formulas have to hold up to the new end
    const std::int64_t first_step = last.first_step;
    const std::optional<PairModel> lists = last.method.pair;
    toml::table table = state.deck->stage_table(schedule.stages().size() - 1);
    table.insert_or_assign("steps", step + steps - first_step);
    const Schedule::Cut cut(schedule, first_step);
    const Stage longer = state.deck->read_stage(table, schedule, nullptr);
    if (lists && longer.method.pair && !reaches_as_far(*lists, *longer.method.pair)) return false;
  }
  state.run().resize_last_stage(step + steps);
  state.note_new_deck();
  return true;
}

void begin_stage(Simulation::State& state, toml::table table, std::int64_t steps) {
  table.insert_or_assign("steps", steps);
  StagedRun& run = state.run();
  Schedule& schedule = run.schedule();
  const std::int64_t step = state.core().clock.step;
  if (steps == 0 && run.has_begun_stage() && step > schedule.first_step())
    throw InputError("a stage without steps cannot take the place of one that has just begun");

  if (state.is_fresh()) {
    deck::Recipe recipe;
    {
      const Schedule::Cut cut(schedule, step);
      schedule.add(state.deck->read_stage(table, schedule, nullptr));
      recipe = state.deck->recipe(schedule, &table);
    }
    return state.restart(recipe);
  }
  Schedule::Cut cut(schedule, step);
  schedule.add(
      state.deck->read_stage(table, schedule, &state.core().engine().physics().recorded_forces));
  std::vector<AnalysisPlan> analyses = state.deck->read_analyses(schedule);
  state.change_engine([&] { run.begin_added_stage(analyses); });
  cut.keep();
  state.deck->keep_stage(std::move(table), schedule.stages().size() - 1);
  if (schedule.stages().back().method.shows_shape()) state.core().engine().record_shape();
  if (schedule.stages().back().method.swaps) state.core().engine().record_swaps();
  run.replan(std::move(analyses));
  state.note_new_deck();
}

}  // namespace

void Simulation::add_stage(std::int64_t steps, std::string_view keys) {
  State& state = *state_;
  prepare_for_new_steps(state);
  const Stage& last = state.run().schedule().stages().back();
  const auto parse = [](std::string_view text) { return deck::parse_toml(text, "the stage"); };
  // The same keys may come in another order. The texts are compared first, since that is quicker.
  const std::string& earlier = state.changes.last_keys;
  const bool is_same =
      state.changes.has_added_stage && (keys == earlier || parse(keys) == parse(earlier));
  if (is_same && !last.reverse && !has_fixed_length(last)) {
    if (steps == 0 && last.steps > 0) return;
    if (resize_last_stage(state, steps)) return;
  }
  toml::table table = parse(keys);
  if (is_same && last.first_step < step()) table.erase("name");  // no two stages may share one
  if (table.contains("steps")) throw InputError("the steps of a stage are not among its keys");
  begin_stage(state, std::move(table), steps);
  state.changes.has_added_stage = true;
  state.changes.last_keys = keys;
}

void Simulation::lengthen(std::int64_t steps) {
  State& state = *state_;
  const std::int64_t left = last_step() - step();
  if (steps <= left) return;
  prepare_for_new_steps(state);
  const std::vector<Stage>& stages = state.run().schedule().stages();
  const bool is_fixed = stages.back().steps > 0 && has_fixed_length(stages.back());
  if (!is_fixed && resize_last_stage(state, steps)) return;
  if (is_fixed || left > 0) {
    throw InputError(
        fmt::format("cannot run {} steps: {} are left, and the last stage cannot be lengthened{}; "
                    "give the keys of a new stage, such as dt",
                    steps, left, is_fixed ? ", since it has a ramp, has until or minimises" : ""));
  }
  toml::table table = state.deck->stage_table(stages.size() - 1);
  table.erase("name");
  table.erase("reverse");
  begin_stage(state, std::move(table), steps);
}

}  // namespace loup::live
