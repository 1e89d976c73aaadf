#include "stages/schedule.hpp"

#include <algorithm>
#include <utility>

#include "potentials/pair_reduction.hpp"

namespace loup {

void Schedule::add(Stage stage) {
  stage.first_step = last_step();
  stage.first_clock = stages_.empty() ? clock_at(first_step_) : stages_.back().first_clock;
  stage.set_clock(stage.first_clock);
  stages_.push_back(std::move(stage));
}

void Schedule::resize_last(std::int64_t last_step) {
  Stage& last = stages_.back();
  last.steps = last_step - last.first_step;
  last.first_clock.plan_run(last.steps);
}

void Schedule::spare(std::size_t index, std::int64_t steps) {
  const auto end = stages_.begin() + static_cast<std::ptrdiff_t>(index) + 1;
  std::vector<Stage> later(std::make_move_iterator(end), std::make_move_iterator(stages_.end()));
  stages_.erase(end, stages_.end());
  stages_.back().spared_steps += steps;
  resize_last(last_step() - steps);
  for (Stage& stage : later) add(std::move(stage));
}

void Schedule::note_diameters(const Topology& topology) {
  for (Stage& stage : stages_) {
    if (stage.method.pair) loup::note_diameters(*stage.method.pair, topology);
  }
}

Schedule::Cut::Cut(Schedule& schedule, std::int64_t step) : schedule_(schedule) {
  std::vector<Stage>& stages = schedule.stages_;
  const auto is_past = [&](const Stage& stage) {
    return step > schedule.first_step_ && (stage.first_step < step || stage.last_step() == step);
  };
  const auto rest = std::ranges::partition_point(stages, is_past);
  count_ = rest - stages.begin();
  std::move(rest, stages.end(), std::back_inserter(removed_));
  stages.resize(count_);
  last_step_ = schedule.last_step();
  if (last_step_ > step) schedule.resize_last(step);
}

Schedule::Cut::~Cut() {
  if (is_kept_) return;
  schedule_.stages_.resize(count_);
  if (count_ > 0) schedule_.resize_last(last_step_);
  std::ranges::move(removed_, std::back_inserter(schedule_.stages_));
}

const Stage& Schedule::stage_after(std::int64_t step) const {
  return *std::partition_point(stages_.begin(), stages_.end(),
                               [&](const Stage& stage) { return stage.last_step() <= step; });
}

bool Schedule::reverses_at(std::int64_t step) const {
  const auto first = std::ranges::lower_bound(stages_, step, {}, &Stage::first_step);
  const auto end = std::ranges::upper_bound(stages_, step, {}, &Stage::first_step);
  return std::ranges::count_if(first, end, &Stage::reverse) % 2 == 1;
}

bool Schedule::measures_at(std::int64_t step) const {
  const auto first = std::ranges::lower_bound(stages_, step, {}, &Stage::last_step);
  const auto end = std::ranges::upper_bound(stages_, step, {}, &Stage::last_step);
  return !std::ranges::all_of(first, end, &Stage::moves_in_time);
}

Clock Schedule::clock_at(std::int64_t step) const {
  Clock clock{.step = first_step_, .dt = 0, .marked_step = first_step_};
  clock.plan_run(0);
  const auto later = std::ranges::lower_bound(stages_, step, {}, &Stage::first_step);
  if (later != stages_.begin()) clock = std::prev(later)->first_clock;
  clock.step = step;
  return clock;
}

}  // namespace loup
