#include "stages/schedule.hpp"

#include <algorithm>
#include <utility>

namespace loup {

void Schedule::add(Stage stage) {
  stage.first_step = last_step();
  stages_.push_back(std::move(stage));
}

const Stage& Schedule::stage_after(std::int64_t step) const {
  return *std::partition_point(stages_.begin(), stages_.end(),
                               [&](const Stage& stage) { return stage.last_step() <= step; });
}

bool Schedule::reverses_at(std::int64_t step) const {
  return std::ranges::count_if(
             stages_,
             [&](const Stage& stage) { return stage.reverse && stage.first_step == step; }) %
             2 ==
         1;
}

bool Schedule::measures_at(std::int64_t step) const {
  return std::any_of(stages_.begin(), stages_.end(), [&](const Stage& stage) {
    return !stage.moves_in_time() && stage.last_step() == step;
  });
}

Clock Schedule::clock_at(std::int64_t step) const {
  Clock clock{.step = first_step_, .dt = 0, .marked_step = first_step_};
  clock.plan_run(0);
  for (const Stage& stage : stages_) {
    if (stage.first_step < step) stage.set_clock(clock);
  }
  clock.step = step;
  return clock;
}

}  // namespace loup
