#include "stages/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "loup/error.hpp"
#include "stages/frame_picker.hpp"
#include "stages/provenance.hpp"
#include "system/edit.hpp"
#include "system/used_types.hpp"

namespace loup {
namespace {

[[noreturn]] void fail(const AnalysisPlan& plan, std::string_view message) {
  throw InputError(fmt::format("analysis {}: {}", plan.name, message));
}

/// What differs between loup's own files and others.
struct FrameOrigin {
  std::string_view remedy_if_uneven;
  std::string_view remedy_if_too_few;
  double time_rounding;  // relative to the time; other programs may store it as a float
};

constexpr FrameOrigin kOwnFrames{"choose a stage that has them",
                                 " in its stages; run with output.frames_every", 0};
constexpr FrameOrigin kForeignFrames{"choose such frames with --first and --last",
                                     "; it needs two or more",
                                     2 * std::numeric_limits<float>::epsilon()};

/// Evenly spaced steps are not evenly spaced times if the time step has changed.
class ClockCheck {
 public:
  /// Returns whether the time step is still the same.
  bool look(const Frame& frame, double rounding) {
    const Reading now{frame.step, frame.time};
    if (first_.step < 0) first_ = latest_ = now;
    if (now.step == latest_.step) return true;
    const double elapsed = now.time - latest_.time;
    const double expected = latest_.step == first_.step
                                ? elapsed
                                : (latest_.time - first_.time) *
                                      static_cast<double>(now.step - latest_.step) /
                                      static_cast<double>(latest_.step - first_.step);
    latest_ = now;
    return elapsed > 0 &&
           std::abs(elapsed - expected) <= 1e-6 * expected + rounding * std::abs(now.time);
  }

 private:
  struct Reading {
    std::int64_t step = -1;
    double time = 0;
  };
  Reading first_;
  Reading latest_;
};

/// Decides which frames each analysis takes. It needs only their steps.
class FrameChoice {
 public:
  FrameChoice(const std::vector<AnalysisPlan>& plans, const FrameOrigin& origin,
              std::optional<std::int64_t> period)
      : origin_(origin) {
    tracks_.reserve(plans.size());
    for (const AnalysisPlan& plan : plans) tracks_.push_back({&plan, FramePicker(plan, period)});
  }

  /// Moves on to the frame of this step, and returns whether any analysis wants it.
  bool wants(std::int64_t step) {
    bool is_wanted = false;
    for (Track& track : tracks_) {
      track.uses = track.picker.pick(step);
      is_wanted = is_wanted || !track.uses.empty();
      if (track.picker.suits_spacing()) continue;
      fail(*track.plan,
           fmt::format("needs evenly spaced frames; {}, or set every to an interval at which there "
                       "always is one",
                       origin_.remedy_if_uneven));
    }
    return is_wanted;
  }

  /// Of the frame at hand, by the analysis with this index.
  [[nodiscard]] const std::vector<FramePicker::Use>& uses(std::size_t index) const {
    return tracks_[index].uses;
  }

  void require_enough_frames() const {
    for (const Track& track : tracks_) {
      if (track.picker.count() >= (track.plan->style->spacing == Spacing::kAny ? 1 : 2)) continue;
      fail(*track.plan,
           fmt::format("finds {}{}", track.picker.count() == 0 ? "no frame" : "only one frame",
                       origin_.remedy_if_too_few));
    }
  }

 private:
  struct Track {
    const AnalysisPlan* plan;
    FramePicker picker;
    std::vector<FramePicker::Use> uses;
  };

  FrameOrigin origin_;
  std::vector<Track> tracks_;
};

/// Hands frames, in their order, to the analyses that want them.
class Replay {
 public:
  Replay(const std::vector<AnalysisPlan>& plans, const FrameOrigin& origin,
         std::optional<std::int64_t> period = {})
      : choice_(plans, origin, period),
        time_rounding_(origin.time_rounding),
        measurements_(plans.begin(), plans.end()),
        clocks_(plans.size()) {}

  bool wants(std::int64_t step) { return choice_.wants(step); }

  void add(const Frame& frame, const Topology& topology, Team& team) {
    if (!std::ranges::all_of(frame.position, is_finite))
      throw InputError(
          fmt::format("the frame of step {} has positions that are not finite", frame.step));
    System system{{topology.types, topology.id, frame.type.empty() ? topology.type : frame.type},
                  frame.box,
                  frame.position,
                  frame.velocity,
                  frame.image};
    if (!frame.states_flips && last_box_) system.box.flips = system.box.flips_after(*last_box_);
    last_box_ = system.box;
    take_out_flow(system);
    StateRegistry registry;
    const Domain particles(system, team, registry);
    Sample sample{topology, frame.step, frame.time, system.box, &particles};
    for (std::size_t k = 0; k < measurements_.size(); ++k) {
      if (choice_.uses(k).empty()) continue;
      const AnalysisPlan& plan = measurements_[k].plan();
      if (measurements_[k].needs().velocities && frame.velocity.empty())
        fail(plan, fmt::format("needs velocities, which the frame of step {} lacks", frame.step));
      const Group& group = measurements_[k].group();
      if (!frame.type.empty() &&
          count_types(system.topology, group) != count_types(topology, group))
        fail(plan, "its group must hold all particles that swap their types, or none");
      if (plan.style->spacing != Spacing::kAny && !clocks_[k].look(frame, time_rounding_))
        fail(plan, fmt::format("needs one time step, which has changed by step {}", frame.step));
      for (const FramePicker::Use& use : choice_.uses(k)) {
        sample.place_in_cycle = use;
        measurements_[k].add(sample, team);
      }
    }
  }

  [[nodiscard]] std::vector<AnalysisResult> results() const {
    choice_.require_enough_frames();
    std::vector<AnalysisResult> all;
    all.reserve(measurements_.size());
    for (const Measurement& measurement : measurements_)
      measurement.join(all.emplace_back(measurement.result()));
    return all;
  }

 private:
  FrameChoice choice_;
  double time_rounding_;
  std::vector<Measurement> measurements_;
  std::vector<ClockCheck> clocks_;
  std::optional<Box> last_box_;
};

void write_results(const std::filesystem::path& path, const TrajectoryHeader& header,
                   const Parameters& parameters, const ThermoTable& table, const Frame& frame,
                   const std::vector<AnalysisResult>& results) {
  H5mdWriter writer = H5mdWriter::create(path, header, {table.names, parameters});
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

}  // namespace

FrameSurvey survey_frames(const H5mdReader& file) {
  FrameSurvey survey{.header = file.header(),
                     .frames = static_cast<double>(file.frame_steps().size()),
                     .stages = stages_in(file.parameters()),
                     .parameters = file.parameters()};
  file.read_frame(0, survey.first);
  std::vector<Stage>& stages = survey.stages;
  if (stages.empty()) throw InputError("the file does not say which stages it was run in");
  // Those that a stopped run has not reached.
  while (stages.size() > 1 &&
         stages.back().first_step + (stages.back().steps > 0 ? 1 : 0) > file.frame_steps().back()) {
    stages.pop_back();
  }
  return survey;
}

FrameSurvey survey_frames(const ForeignFrames& file) {
  // The count is not known before the end, but memory grows only as its logarithm.
  return {file.header(), file.frame(), 1000};
}

std::string missing_from_frames(const Needs& needs, const TrajectoryHeader& header) {
  if (needs.pair_potential || needs.minimizer)
    return "needs the forces of the run, which frames do not hold; put it in the deck of the run";
  if (needs.shares || needs.thermo) {
    return fmt::format("needs {}, which frames do not hold; put it in the deck of the run",
                       needs.shares ? "each particle's energy and virial" : "the pressure tensor");
  }
  if (needs.velocities && !header.has_velocity)
    return "needs velocities, which these frames lack; a deck saves them with frame_fields = "
           "[\"velocity\"]";
  return {};
}

std::vector<AnalysisResult> analyze_frames(const H5mdReader& file,
                                           const std::vector<AnalysisPlan>& plans, Team& team) {
  std::optional<std::int64_t> period;
  if (const auto log = file.parameters().find("log_frames");
      log != file.parameters().end() && !log->second.empty()) {
    period = std::stoll(log->second);
  }
  // The steps alone show whether the frames suit, so a refusal need not wait for them to be read.
  FrameChoice rehearsal(plans, kOwnFrames, period);
  for (const std::int64_t step : file.frame_steps()) rehearsal.wants(step);
  rehearsal.require_enough_frames();

  Replay replay(plans, kOwnFrames, period);
  Frame frame;
  for (std::size_t index = 0; index < file.frame_steps().size(); ++index) {
    if (!replay.wants(file.frame_steps()[index])) continue;
    file.read_frame(index, frame);
    replay.add(frame, file.header().topology, team);
  }
  return replay.results();
}

std::vector<AnalysisResult> analyze_frames(ForeignFrames& file,
                                           const std::vector<AnalysisPlan>& plans, Team& team) {
  for (const AnalysisPlan& plan : plans) file.prepare_for(plan);
  Replay replay(plans, kForeignFrames);
  do {
    if (replay.wants(file.frame().step)) replay.add(file.frame(), file.header().topology, team);
  } while (file.advance());
  return replay.results();
}

void write_summary(const std::filesystem::path& path, const H5mdReader& file,
                   const std::vector<AnalysisResult>& results) {
  Frame frame;
  file.read_frame(file.frame_steps().size() - 1, frame);
  write_results(path, file.header(), file.parameters(), file.thermo(), frame, results);
}

void write_summary(const std::filesystem::path& path, const ForeignFrames& file,
                   const std::vector<AnalysisResult>& results) {
  const Frame& frame = file.frame();
  TrajectoryHeader header = file.header();
  header.topology.bonds.clear();  // nothing is known of their potentials
  header.topology.bond_types = 0;
  header.has_velocity = !frame.velocity.empty();
  write_results(path, header, {}, {{frame.step}, {frame.time}, {"volume"}, {{frame.box.volume()}}},
                frame, results);
}

}  // namespace loup
