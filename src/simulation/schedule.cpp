#include "simulation/schedule.hpp"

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

double Schedule::time_at(std::int64_t step) const {
  double time = 0;  // at `since`, where dt last changed
  std::int64_t since = first_step_;
  double dt = 0;
  for (const Stage& stage : stages_) {
    if (stage.first_step >= step) break;
    if (stage.steps == 0 || stage.method.dt == dt) continue;
    time += static_cast<double>(stage.first_step - since) * dt;
    since = stage.first_step;
    dt = stage.method.dt;
  }
  return time + static_cast<double>(step - since) * dt;
}

}  // namespace loup
