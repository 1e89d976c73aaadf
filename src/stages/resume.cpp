#include "stages/resume.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/log.hpp"
#include "io/checkpoint.hpp"
#include "io/h5md/reader.hpp"
#include "stages/deck_changes.hpp"
#include "stages/provenance.hpp"

namespace loup {
namespace {

namespace fs = std::filesystem;

/// The number that a step would have had if every stage before its own had taken all its steps. The
/// stored settings count in that way.
std::int64_t as_planned(std::int64_t step, const std::vector<Stage>& stages) {
  std::int64_t planned = step;
  for (const Stage& stage : stages) planned += stage.last_step() < step ? stage.spared_steps : 0;
  return planned;
}

/// Whether a key has had no effect up to step `reached`, given the stages that were run.
bool is_still_free(const std::string& key, const std::string& now,
                   const std::map<std::string, std::string>& before, std::int64_t first_step,
                   std::int64_t reached) {
  if (key.starts_with("group."))
    return !before.contains(key.substr(0, key.find('.', 6)) + ".name");  // a new one
  std::int64_t begin = first_step;
  for (int number = 1; key.starts_with("stage."); ++number) {
    const std::string stage = fmt::format("stage.{}.", number);
    const auto steps = before.find(stage + "steps");
    if (steps == before.end() || begin >= reached) return true;
    const std::int64_t end = begin + std::stoll(steps->second);
    if (key == stage + "steps") {
      return end >= reached && !now.empty() && begin + std::stoll(now) >= reached;
    }
    // The stage that is under way may get a goal, or a stricter or looser error bar.
    if (key.starts_with(stage + "until.") && end >= reached) {
      return !before.contains(stage + "until.value") ||
             !(key.ends_with(".value") || key.ends_with(".every"));
    }
    if (key.starts_with(stage)) return false;
    begin = end;
  }
  return false;
}

/// Whether a key of an analysis has had no effect up to step `reached`.
bool is_free_for_analysis(const std::string& key, const std::map<std::string, std::string>& before,
                          const std::map<std::string, std::string>& now, std::int64_t reached) {
  if (!key.starts_with("analysis.")) return false;
  const std::string steps = key.substr(0, key.rfind('.')) + ".steps";
  const auto sampled = [&](const auto& settings) {
    return spans_until(settings.contains(steps) ? settings.at(steps) : "", reached);
  };
  if (key != steps) return sampled(before).empty() && sampled(now).empty();
  // It may also start afresh in a later stage.
  return sampled(before) == sampled(now) || (sampled(now).empty() && now.contains(steps));
}

/// The changes that would have altered the run up to step `reached`.
/// A key that the earlier release did not have must not be in the settings while at its default.
std::vector<std::string> forbidden_changes(const std::string& stored, const Plan& plan,
                                           std::int64_t reached) {
  const Settings earlier = parse_settings(stored);
  const std::map<std::string, std::string> before(earlier.begin(), earlier.end());
  const std::map<std::string, std::string> now(plan.settings.begin(), plan.settings.end());
  std::vector<std::string> forbidden;
  for (const Change& change : changes_between(earlier, plan.settings)) {
    if (!is_free_for_analysis(change.key, before, now, reached) &&
        !is_still_free(change.key, change.now, before, plan.schedule.first_step(), reached))
      forbidden.push_back(change.text());
  }
  return forbidden;
}

/// Whether a live simulation that has reached `step` can no longer change this key. It can always
/// add analyses, and change the length of its stage.
bool is_fixed_at(std::int64_t step, const std::string& key, const Schedule& schedule) {
  constexpr std::string_view kStage = "stage.";
  if (key.starts_with("analysis.") || key.ends_with(".ramp_steps")) return false;
  if (!key.starts_with(kStage)) return true;
  const std::size_t index = std::stoull(key.substr(kStage.size())) - 1;
  if (index >= schedule.stages().size()) return false;
  const Stage& stage = schedule.stages()[index];
  return (key.ends_with(".steps") ? stage.last_step() : stage.first_step) < step;
}

RunResult result_in(const ThermoTable& table, const fs::path& output) {
  RunResult result{true, table.step.back(), {}, output};
  for (std::size_t k = 0; k < table.names.size(); ++k) {
    result.thermo[table.names[k]] = table.columns[k].back();
  }
  return result;
}

Beginning afresh(const Plan& plan) {
  const auto checkpoints = checkpoint_paths(plan.output.file);
  return {.step = plan.schedule.first_step(), .stale = {checkpoints.begin(), checkpoints.end()}};
}

Beginning afresh_with_backup(const Plan& plan) {
  Beginning beginning = afresh(plan);
  for (int number = 1; !beginning.backup || fs::exists(*beginning.backup); ++number) {
    beginning.backup = fmt::format("{}.old-{}", plan.output.file.string(), number);
  }
  log::warn("there is no checkpoint, so the run starts again; the output so far is kept as " +
            beginning.backup->string());
  return beginning;
}

/// Why a checkpoint cannot carry the output on; empty if it can.
std::string find_flaw(const fs::path& path, std::int64_t last_frame, std::int64_t last_row,
                      CheckpointHeader& header) {
  try {
    header = inspect_checkpoint(path);
  } catch (const DamagedCheckpoint& damage) {
    return "is damaged: " + damage.reason;
  }
  if (header.last_frame > last_frame || header.last_row > last_row) {
    return "is ahead of the output file";
  }
  return {};
}

Beginning resume(const Plan& plan, const std::string& platform) {
  const fs::path& output = plan.output.file;
  const H5mdReader file(output, H5mdReader::Bonds::kSkip);
  const ThermoTable table = file.thermo();
  Parameters parameters = file.parameters();
  if (file.frame_steps().empty() || table.step.empty()) return afresh(plan);
  const std::int64_t last_frame = file.frame_steps().back();
  const std::int64_t last_row = table.step.back();
  const std::vector<Stage> stages = stages_in(parameters);
  const auto refuse_changes = [&](std::int64_t reached) {
    const auto changes =
        forbidden_changes(parameters["settings"], plan, as_planned(reached, stages));
    if (changes.empty()) return;
    throw InputError(fmt::format(
        "cannot resume {}, which has reached step {}: {}. Restore {}, or start again with "
        "--overwrite or another output.file",
        output.string(), reached, fmt::join(changes, "; "), changes.size() == 1 ? "it" : "them"));
  };
  refuse_changes(std::max(last_frame, last_row));
  // An allowed change may still be a mistake, such as a --set that the second job has left out.
  for (const Change& change :
       changes_between(keys_of_deck(parameters["deck"]), keys_of_deck(plan.resolved_deck)))
    log::warn(fmt::format("{}: {}", output.string(), change.text()));
  const std::int64_t last_step = plan.schedule.last_step();
  if (std::min(last_frame, last_row) == last_step && !stages.empty() &&
      stages.back().last_step() == last_step) {
    return {.already_finished = result_in(table, output)};
  }

  Beginning beginning{.step = plan.schedule.first_step(),
                      .keeps_output = true,
                      .thermo_names = table.names,
                      .changing = file.header().changing};
  std::string earlier = parameters["platform"];
  for (const fs::path& path : checkpoint_paths(output)) {
    if (!fs::exists(path)) continue;
    CheckpointHeader header;
    std::string flaw = find_flaw(path, last_frame, last_row, header);
    if (flaw.empty()) {
      if (header.settings == parameters["settings"]) refuse_changes(header.step);
      if (!forbidden_changes(header.settings, plan, as_planned(header.step, stages)).empty())
        flaw = "is from another run";
    }
    if (flaw.empty()) {
      beginning.step = header.step;
      // A checkpoint from before the first step is not used: the start state is just as good, and
      // the deck's first stage may have changed since.
      if (header.step > plan.schedule.first_step()) beginning.checkpoint = path;
      if (header.platform != platform) earlier = header.platform;
      break;
    }
    log::warn(fmt::format("{} {}; going back further", path.string(), flaw));
    beginning.stale.push_back(path);
  }
  // No step has been taken, so the run starts afresh, since its first stage may have changed.
  if (!beginning.checkpoint && std::max(last_frame, last_row) == plan.schedule.first_step())
    return afresh(plan);
  if (!beginning.changing.includes(plan.output.changing))
    throw InputError(fmt::format("cannot resume {}: {}", output.string(), kNoRoomForSwaps));
  if (!beginning.checkpoint && earlier == platform) {
    log::warn(
        "there is no checkpoint to go on from, so the steps so far are run again; the output keeps "
        "what it has");
  }
  // On the same platform, the steps after the checkpoint give the same bits again, so their frames
  // can stay. On another they may not.
  if (earlier != platform) {
    log::warn(
        fmt::format("the bits may differ from an unbroken run's from step {} on, because "
                    "the run has moved from {} to {}",
                    beginning.step, earlier, platform));
    if (!beginning.checkpoint) return afresh_with_backup(plan);
    beginning.keep_until = beginning.step;
  }
  return beginning;
}

}  // namespace

std::vector<std::int64_t> find_spared_steps(const Plan& plan) {
  const std::vector<Stage>& planned = plan.schedule.stages();
  const auto has_goal = [](const Stage& stage) { return stage.goal.has_value(); };
  if (std::ranges::none_of(planned, has_goal) || !fs::exists(plan.output.file)) return {};
  const H5mdReader file(plan.output.file, H5mdReader::Bonds::kSkip);
  const std::vector<Stage> stages = stages_in(file.parameters());
  const std::vector<std::int64_t> rows = file.thermo().step;
  const std::int64_t reached = std::max(file.frame_steps().back(), rows.empty() ? 0 : rows.back());
  const std::vector<Change> changes =
      changes_between(parse_settings(Parameters(file.parameters())["settings"]), plan.settings);
  std::vector<std::int64_t> spared(planned.size());
  for (std::size_t k = 0; k < std::min(stages.size(), planned.size()); ++k) {
    const std::string keys = fmt::format("stage.{}.until.", k + 1);
    const bool has_new_goal =
        std::ranges::any_of(changes, [&](const Change& one) { return one.key.starts_with(keys); });
    // A stage that the run has not left yet goes on if it has been given another goal.
    if (stages[k].spared_steps == 0 || (has_new_goal && reached <= stages[k].last_step())) continue;
    spared[k] = std::max<std::int64_t>(planned[k].steps - stages[k].steps, 0);
  }
  return spared;
}

Beginning find_beginning(const Plan& plan, Existing existing, const std::string& platform) {
  const fs::path& output = plan.output.file;
  if (existing == Existing::kOverwrite) return afresh(plan);
  if (fs::exists(output)) {
    if (existing == Existing::kResume) return resume(plan, platform);
    throw InputError(output.string() +
                     " exists; go on with it with --resume, or replace it with --overwrite");
  }
  for (const fs::path& path : plan.output.also) {
    if (!fs::exists(path)) continue;
    throw InputError(
        fmt::format("{} exists, but no {} that it belongs to; replace it with --overwrite",
                    path.string(), output.string()));
  }
  if (const fs::path checkpoint = checkpoint_paths(output)[0]; fs::exists(checkpoint)) {
    log::warn(fmt::format("{} is of no use without {}, and will be replaced", checkpoint.string(),
                          output.string()));
  }
  return afresh(plan);
}

Beginning find_beginning(const Plan& plan, Existing existing, const CheckpointHeader& checkpoint) {
  if (existing != Existing::kResume) {
    Beginning beginning = find_beginning(plan, existing, checkpoint.platform);
    beginning.step = checkpoint.step;
    return beginning;
  }
  const fs::path& output = plan.output.file;
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("cannot go on with {}: {}", output.string(), why));
  };
  if (checkpoint.last_frame < 0) refuse("the checkpoint is not from a simulation that wrote it");
  const H5mdReader file(output, H5mdReader::Bonds::kSkip);
  const ThermoTable table = file.thermo();
  if (file.frame_steps().empty() || file.frame_steps().back() < checkpoint.last_frame ||
      table.step.empty() || table.step.back() < checkpoint.last_row)
    refuse("the checkpoint is ahead of it");
  Parameters parameters = file.parameters();
  for (const Change& change :
       changes_between(parse_settings(parameters["settings"]), plan.settings)) {
    if (is_fixed_at(checkpoint.step, change.key, plan.schedule))
      refuse("it is from another run: " + change.text());
  }
  Beginning beginning{.step = checkpoint.step,
                      .keeps_output = true,
                      .thermo_names = table.names,
                      .changing = file.header().changing,
                      .keep_until = checkpoint.step};
  if (!beginning.changing.includes(plan.output.changing)) refuse(std::string(kNoRoomForSwaps));
  for (const fs::path& path : checkpoint_paths(output)) {
    CheckpointHeader other;
    if (fs::exists(path) && (!find_flaw(path, checkpoint.step, checkpoint.step, other).empty() ||
                             other.step > checkpoint.step))
      beginning.stale.push_back(path);
  }
  return beginning;
}

}  // namespace loup
