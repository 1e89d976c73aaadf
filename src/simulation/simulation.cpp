// The run loop and the checkpoints. simulation_state.cpp has the particles and the engine.

#include "simulation/simulation.hpp"

#include <algorithm>
#include <utility>

#include "core/archive_items.hpp"
#include "core/scoped.hpp"
#include "loup/error.hpp"
#include "system/system_state.hpp"

namespace loup {

bool Simulation::run(std::int64_t until) {
  const Scoped running(is_running_, true);
  bool has_observed = false;
  team_->lead([&] {
    has_observed = notify_observers(false);
    // Even a run that has to stop takes a step if it can, so that short jobs make headway.
    while (has_observed && clock.step < std::min(until, clock.last)) {
      const std::int64_t before = step_count;
      take_steps(next_event(until));
      const std::int64_t steps = step_count - before;
      if (swap_trigger().includes(clock.step)) attempt_swaps();
      has_observed = notify_observers(engine_->has_converged());
      watchdog_.look(steps);
      if (watchdog_.checkpoint_is_due() || checkpoints.trigger.includes(step_count))
        save_checkpoint();
      engine_->account(Phase::kOutput);
      if (!watchdog_.stop_reason().empty()) break;
      if (between_stretches) between_stretches();
    }
  });
  return has_observed && clock.step >= std::min(until, clock.last);
}

/// The first step at which anything is due, the watchdog's next look included.
std::int64_t Simulation::next_event(std::int64_t until) const {
  const std::int64_t to_checkpoint = checkpoints.trigger.next_after(step_count) - step_count;
  std::int64_t next =
      std::min({until, clock.last, clock.step + std::min(watchdog_.stride(), to_checkpoint)});
  next = std::min(next, swap_trigger().next_after(clock.step));
  for (const Observer* observer : observers) next = std::min(next, observer->next);
  return next;
}

void Simulation::take_steps(std::int64_t end) {
  const bool measures = std::ranges::any_of(observers, [end](const Observer* observer) {
    return observer->next == end && observer->needs_energy();
  });
  drop_resting_copy();
  Engine& moving = engine();
  {
    SoloChoice::Steps steps(solo_choice_, *team_);
    do {
      ++clock.step;
      moving.step(clock.tick(++step_count, measures && clock.step == end));
      steps.count_one();
    } while (clock.step < end && !watchdog_.stop_requested() && !moving.has_converged());
  }
  moving.account(Phase::kIntegrate);
  note_motion();
  for (Observer* observer : observers) observer->after_steps();
}

Trigger Simulation::swap_trigger() const {
  const Method& method = engine_->method();
  return Trigger(method.makes_swaps() ? method.swaps.value().every : 0);
}

void Simulation::attempt_swaps() {
  SwapRecord& record = swap_record_.value();
  const std::int64_t accepted = engine_->attempt_swaps(system_.topology);
  record.has_swapped = true;
  record.acceptance =
      static_cast<double>(accepted) / static_cast<double>(engine_->method().swaps.value().attempts);
}

void Simulation::SwapRecord::state(Archive& archive) {
  archive.value("has swapped", has_swapped);
  if (!has_swapped) return;
  if (ranks::count() > 1)
    throw InputError("the run has made swaps, so it can go on with one rank only");
  archive.value("acceptance", acceptance);
  topology.type.state(archive);
  archive.array("diameters", topology.diameter);
}

/// Returns false as soon as one has given up. It and the later ones are then still due.
bool Simulation::notify_observers(bool is_at_minimum) {
  return std::ranges::all_of(observers, [&](Observer* observer) {
    const bool is_due =
        observer->next <= clock.step || (is_at_minimum && observer->is_due_at_minimum);
    return !is_due || observer->observe();
  });
}

void Simulation::end_run() {
  clock.last = clock.step;
  for (Observer* observer : observers) observer->next = clock.step;
}

void Simulation::save_checkpoint() {
  if (checkpoints.file.empty()) return;
  const Stopwatch watch;
  watchdog_.begin_checkpoint();
  if (engine_) {
    engine().motion().settle();
    engine_->check_forces();  // a state that has blown up must not push out a good checkpoint
  }
  CheckpointHeader header = checkpoints.prepare();
  try {
    write_checkpoint(checkpoints.file, std::move(header), registry_, checkpoints.previous);
    if (checkpoints.on_saved) checkpoints.on_saved();
  } catch (const RunError& error) {
    if (!checkpoints.on_failure || ranks::count() > 1) throw;
    checkpoints.on_failure(error);
  }
  ranks::barrier();  // the other ranks must not take it for saved while the first still writes
  saved_count_ = step_count;
  watchdog_.note_checkpoint(watch.seconds());
}

void Simulation::load_checkpoint(const std::filesystem::path& file) {
  loup::load_checkpoint(file, registry_);
  if (engine_) resume_engine();
}

void Simulation::load_checkpoint(std::string_view bytes, const std::string& name) {
  loup::load_checkpoint(bytes, name, registry_);
  resume_engine();
}

std::string Simulation::engine_as_bytes() {
  engine().motion().settle();
  const auto parts = std::span(registry_).subspan(first_engine_part_);
  return parts_as_bytes({parts.begin(), parts.end()});
}

void Simulation::resume_engine() {
  engine_->set_tick(clock.tick(step_count));
  team_->lead([&] { engine_->resume(); });
  note_motion();
}

void Simulation::save_system(Archive& archive) {
  if (engine_) copy_from_engine();
  if (!system_.topology.is_sliced && ranks::count() > 1) drop_resting_copy();  // it will be sliced
  system_state(archive, system_);
  if (engine_) free_system_arrays();
}

void Simulation::state(Archive& archive) {
  archive.loading() ? system_state(archive, edit_held()) : save_system(archive);
  archive_items(archive, system_.box.periodic, boundary.faces, boundary.shrinking, clock,
                step_count);
}

}  // namespace loup
