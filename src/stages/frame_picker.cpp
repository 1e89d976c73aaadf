#include "stages/frame_picker.hpp"

#include <algorithm>
#include <utility>

namespace loup {

FramePicker::FramePicker(const AnalysisPlan& plan, std::optional<std::int64_t> period)
    : plan_(&plan) {
  if (plan.style->spacing == Spacing::kEvenOrCycles && !plan.spans.empty()) period_ = period;
}

std::vector<FramePicker::Use> FramePicker::pick(std::int64_t step) {
  std::vector<Use> uses =
      period_ ? pick_in_cycle(step, *period_) : std::vector<Use>(pick_apart(step) ? 1 : 0);
  count_ += std::ssize(uses);
  return uses;
}

bool FramePicker::pick_apart(std::int64_t step) {
  const auto is_due = [&](const StepSpan& span) {
    return step >= span.first && step <= span.last &&
           (latest_ < span.first || step - latest_ >= plan_->every);
  };
  if (std::ranges::none_of(plan_->spans, is_due)) return false;
  const std::int64_t gap = step - std::exchange(latest_, step);
  if (plan_->style->spacing == Spacing::kAny || count_ == 0) return true;
  if (count_ == 1) interval_ = gap;
  // The last step of a run has a frame wherever it falls, so one uneven frame may be left out.
  if (gap != interval_ || uneven_ > 0) ++uneven_;
  return uneven_ == 0;
}

std::vector<FramePicker::Use> FramePicker::pick_in_cycle(std::int64_t step, std::int64_t period) {
  const std::int64_t start = plan_->spans.front().first - plan_->every;
  std::vector<Use> uses;
  if (step < start || step > plan_->spans.back().last) return uses;
  if (count_ > 0) {
    if (place_ + 1 == lags_.size()) lags_.push_back(step - origin_);
    if (lags_[place_ + 1] == step - origin_) uses.emplace_back(++place_);
  }
  if (period > 0 ? step % period == 0 : step == start) {
    origin_ = step;
    place_ = 0;
    uses.emplace_back(place_);
  }
  return uses;
}

}  // namespace loup
