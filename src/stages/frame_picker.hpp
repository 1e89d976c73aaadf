#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stages/analysis_plan.hpp"

namespace loup {

/// Chooses the frames of one analysis as their steps come by, without knowing the later ones.
class FramePicker {
 public:
  /// One use of a frame. With log-spaced frames it is the frame's place in their cycle.
  using Use = std::optional<std::size_t>;

  /// `period` is set if the frames are log-spaced. Their cycles begin at multiples of it, or with
  /// 0 at the start of the stage.
  FramePicker(const AnalysisPlan& plan, std::optional<std::int64_t> period);

  /// The uses of the next frame. One that begins a cycle also ends the one before, so it has two.
  std::vector<Use> pick(std::int64_t step);

  [[nodiscard]] std::int64_t count() const { return count_; }

  /// False once the analysis has met uneven frames, if it needs even ones.
  [[nodiscard]] bool suits_spacing() const { return uneven_ < 2; }

 private:
  bool pick_apart(std::int64_t step);
  std::vector<Use> pick_in_cycle(std::int64_t step, std::int64_t period);

  const AnalysisPlan* plan_;
  std::optional<std::int64_t> period_;
  std::int64_t count_ = 0;
  std::int64_t latest_ = -1;  // the step of the last frame that was due
  std::int64_t interval_ = 0;
  int uneven_ = 0;  // frames that were due, from the first one off the interval

  std::vector<std::int64_t> lags_{0};
  std::int64_t origin_ = 0;
  std::size_t place_ = 0;
};

}  // namespace loup
