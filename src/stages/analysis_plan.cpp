#include "stages/analysis_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

namespace loup {

std::int64_t AnalysisPlan::next_from(std::int64_t step) const {
  for (const auto& [first, last] : spans) {
    const std::int64_t next =
        step <= first ? first : step + (every - (step - first) % every) % every;
    if (next <= last) return next;
  }
  return std::numeric_limits<std::int64_t>::max();
}

void AnalysisPlan::resize_last(std::int64_t last_step) {
  if (!last_span_from) return;
  if (!spans.empty() && spans.back().first == *last_span_from) spans.pop_back();
  if (*last_span_from <= last_step) spans.push_back({*last_span_from, last_step});
}

void AnalysisPlan::spare(std::int64_t old_end, std::int64_t steps) {
  const auto move = [&](std::int64_t& step) { step -= step >= old_end ? steps : 0; };
  for (auto& [first, last] : spans) {
    move(first);
    move(last);
  }
  if (last_span_from) move(*last_span_from);
  std::erase_if(spans, [](const StepSpan& span) { return span.first > span.last; });
}

double AnalysisPlan::samples() const {
  double samples = 0;
  for (const auto& [first, last] : spans)
    samples += std::floor(static_cast<double>(last - first) / static_cast<double>(every)) + 1;
  return samples;
}

std::string format_spans(const std::vector<StepSpan>& spans) {
  std::string text;
  for (const auto& [first, last] : spans)
    text += fmt::format("{}{} to {}", text.empty() ? "" : " and ", first, last);
  return text.empty() ? "none" : text;
}

std::vector<StepSpan> spans_until(const std::string& text, std::int64_t reached) {
  std::vector<StepSpan> spans;
  std::istringstream words(text);
  std::string word;
  for (StepSpan span; words >> span.first >> word >> span.last && span.first <= reached;
       words >> word)
    spans.push_back({span.first, std::min(span.last, reached)});
  return spans;
}

void Measurement::add(const Sample& sample, Team& team) {
  analysis_->add(sample, team);
  if (samples_++ == 0) steps_.first = sample.step;
  steps_.last = sample.step;
}

AnalysisResult Measurement::result() const {
  AnalysisResult result = analysis_->result();
  result.name = plan_.name;
  result.style = plan_.style->name;
  result.title = plan_.style->title;
  result.samples = samples_;
  result.first_step = steps_.first;
  result.last_step = steps_.last;
  return result;
}

void Measurement::state(Archive& archive) {
  archive.value("samples", samples_);
  archive.value("steps", steps_);
  analysis_->state(archive);
}

}  // namespace loup
