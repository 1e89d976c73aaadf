#include "simulation/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "loup/error.hpp"

namespace loup {
namespace {

/// A frame's step, and its place in a cycle of log-spaced frames.
struct Pick {
  std::int64_t step;
  std::optional<std::size_t> place;
};

[[noreturn]] void fail(const AnalysisPlan& plan, std::string_view message) {
  throw InputError(fmt::format("analysis {}: {}", plan.name, message));
}

std::vector<Pick> pick_apart(const std::vector<std::int64_t>& steps, const AnalysisPlan& plan) {
  std::vector<Pick> picks;
  for (const StepSpan& span : plan.spans) {
    std::int64_t next = span.first;
    for (const std::int64_t step : steps) {
      if (step < next || step > span.last || (!picks.empty() && step == picks.back().step))
        continue;
      picks.push_back({step});
      next = step + plan.every;
    }
  }
  return picks;
}

/// The last step of a run has a frame wherever it falls, so that one may be left out.
bool make_even(std::vector<Pick>& picks) {
  for (std::size_t k = 2; k < picks.size(); ++k) {
    if (picks[k].step - picks[k - 1].step == picks[1].step - picks[0].step) continue;
    if (k + 1 < picks.size()) return false;
    picks.pop_back();
  }
  return true;
}

/// Cycles begin at multiples of `period`, or with 0 at the start of the stage. The frame that
/// begins one also ends the one before.
std::vector<Pick> pick_cycles(const std::vector<std::int64_t>& steps, const AnalysisPlan& plan,
                              std::int64_t period) {
  const std::int64_t start = plan.spans.front().first - plan.every;
  std::vector<Pick> picks;
  std::vector<std::int64_t> lags{0};
  std::int64_t origin = 0;
  for (const std::int64_t step : steps) {
    if (step < start || step > plan.spans.back().last) continue;
    if (!picks.empty()) {
      const std::size_t place = *picks.back().place + 1;
      if (place == lags.size()) lags.push_back(step - origin);
      if (lags[place] == step - origin) picks.push_back({step, place});
    }
    if (period > 0 ? step % period == 0 : step == start) picks.push_back({origin = step, 0});
  }
  return picks;
}

std::vector<Pick> pick_frames(const H5mdReader& file, const AnalysisPlan& plan) {
  const Spacing spacing = plan.style->spacing;
  const auto period = file.parameters().find("log_frames");
  const bool in_cycles = spacing == Spacing::kEvenOrCycles && !plan.spans.empty() &&
                         period != file.parameters().end() && !period->second.empty();
  std::vector<Pick> picks = in_cycles
                                ? pick_cycles(file.frame_steps(), plan, std::stoll(period->second))
                                : pick_apart(file.frame_steps(), plan);
  if (spacing != Spacing::kAny && !in_cycles && !make_even(picks)) {
    fail(plan,
         "needs evenly spaced frames; choose a stage that has them, or set every to "
         "an interval at which there always is one");
  }
  if (picks.size() < (spacing == Spacing::kAny ? 1 : 2)) {
    fail(plan, fmt::format("finds {} in its stages; run with output.frames_every",
                           picks.empty() ? "no frame" : "only one frame"));
  }
  return picks;
}

/// Evenly spaced steps are not evenly spaced times if the time step has changed.
class ClockCheck {
 public:
  void look(const Frame& frame, const AnalysisPlan& plan) {
    if (step_ >= 0 && frame.step > step_) {
      const double dt = (frame.time - time_) / static_cast<double>(frame.step - step_);
      if (dt <= 0 || std::abs(dt / dt_.value_or(dt) - 1) > 1e-6)
        fail(plan, fmt::format("needs one time step, which has changed by step {}", frame.step));
      dt_ = dt;
    }
    step_ = frame.step;
    time_ = frame.time;
  }

 private:
  std::int64_t step_ = -1;
  double time_ = 0;
  std::optional<double> dt_;
};

}  // namespace

std::string missing_from_frames(const Needs& needs, const TrajectoryHeader& header) {
  if (needs.shares || needs.thermo) {
    return fmt::format("needs {}, which frames do not hold; put it in the deck of the run",
                       needs.shares ? "each particle's energy and virial" : "the pressure tensor");
  }
  if (needs.velocities && !header.has_velocity)
    return "needs velocities, which these frames lack; run with frame_fields = [\"velocity\"]";
  return {};
}

std::vector<AnalysisResult> analyze_frames(const H5mdReader& file,
                                           const std::vector<AnalysisPlan>& plans, Team& team) {
  std::vector<Measurement> measurements(plans.begin(), plans.end());
  std::map<std::int64_t, std::vector<std::pair<std::size_t, Pick>>> uses;  // of each step
  for (std::size_t k = 0; k < plans.size(); ++k) {
    for (const Pick& pick : pick_frames(file, plans[k])) uses[pick.step].emplace_back(k, pick);
  }
  std::vector<ClockCheck> clocks(plans.size());
  Frame frame;
  for (std::size_t index = 0; index < file.frame_steps().size(); ++index) {
    if (!uses.contains(file.frame_steps()[index])) continue;
    file.read_frame(index, frame);
    Sample sample{file.header().topology, frame.step,  frame.time,    frame.box,
                  frame.position,         frame.image, frame.velocity};
    if (!std::ranges::all_of(frame.position, is_finite))
      throw InputError(
          fmt::format("the frame of step {} has positions that are not finite", frame.step));
    for (const auto& [k, pick] : uses[frame.step]) {
      if (plans[k].style->spacing != Spacing::kAny) clocks[k].look(frame, plans[k]);
      sample.place_in_cycle = pick.place;
      measurements[k].add(sample, team);
    }
  }
  std::vector<AnalysisResult> results;
  results.reserve(plans.size());
  for (const Measurement& measurement : measurements) results.push_back(measurement.result());
  return results;
}

void write_summary(const std::filesystem::path& path, const H5mdReader& file,
                   const std::vector<AnalysisResult>& results) {
  const ThermoTable table = file.thermo();
  Frame frame;
  file.read_frame(file.frame_steps().size() - 1, frame);
  H5mdWriter writer = H5mdWriter::create(path, file.header(), {table.names, file.parameters()});
  std::vector<double> row(table.names.size());
  std::vector<double> at_frame(row.size(), kUnknown);
  for (std::size_t k = 0; k < table.step.size(); ++k) {
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column] = table.columns[column][k];
    writer.append_thermo(table.step[k], table.time[k], row);
    if (table.step[k] == frame.step) at_frame = row;
  }
  writer.replace_analyses(results);
  writer.append_frame(frame, at_frame);
  writer.sync();
}

}  // namespace loup
