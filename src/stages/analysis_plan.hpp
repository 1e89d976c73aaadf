#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "observables/analysis.hpp"

namespace loup {

/// The steps `first`, `first + every` and so on, up to `last`.
struct StepSpan {
  std::int64_t first = 0;
  std::int64_t last = 0;

  bool operator==(const StepSpan&) const = default;
};

/// What to measure, and when.
struct AnalysisPlan {
  std::string name;
  const AnalysisStyle* style = nullptr;
  AnalysisMaker make;
  std::int64_t every = 1;
  std::vector<StepSpan> spans;  // rising
  /// If it samples the last stage all along: the first step of that span, even if it has none yet.
  std::optional<std::int64_t> last_span_from;

  /// Follows a change to the length of the last stage.
  void resize_last(std::int64_t last_step);
  /// Follows the loss of so many steps by a stage that was to end at `old_end`.
  void spare(std::int64_t old_end, std::int64_t steps);

  /// The first sample's step from `step` on; the largest number if there is none.
  [[nodiscard]] std::int64_t next_from(std::int64_t step) const;
  [[nodiscard]] double samples() const;
};

/// For the stored settings, under "analysis.NAME.steps".
std::string format_spans(const std::vector<StepSpan>& spans);

/// What such a text says of the steps up to `reached`.
std::vector<StepSpan> spans_until(const std::string& text, std::int64_t reached);

/// An analysis under way.
class Measurement {
 public:
  explicit Measurement(AnalysisPlan plan) : plan_(std::move(plan)), analysis_(plan_.make()) {}

  [[nodiscard]] const AnalysisPlan& plan() const { return plan_; }
  /// Only its steps may be changed.
  AnalysisPlan& plan() { return plan_; }
  [[nodiscard]] Needs needs() const { return analysis_->needs(); }
  [[nodiscard]] const Group& group() const { return analysis_->group(); }
  [[nodiscard]] bool has_begun() const { return samples_ > 0; }
  [[nodiscard]] std::int64_t samples() const { return samples_; }
  [[nodiscard]] std::int64_t first_step() const { return steps_.first; }
  [[nodiscard]] std::int64_t last_step() const { return steps_.last; }

  void add(const Sample& sample, Team& team);
  [[nodiscard]] AnalysisResult result() const;
  /// Follows result(), and makes that of the first rank complete. Collective.
  void join(AnalysisResult& result) const { analysis_->join(result); }
  void state(Archive& archive);

 private:
  AnalysisPlan plan_;
  std::unique_ptr<Analysis> analysis_;
  std::int64_t samples_ = 0;
  StepSpan steps_{-1, -1};
};

}  // namespace loup
