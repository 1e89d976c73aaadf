#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "deck/output_name.hpp"
#include "deck/tables.hpp"
#include "io/frame_writer.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

namespace fs = std::filesystem;

void read_files(Section& table, OutputPlan& output, const fs::path& input, bool checks_files) {
  const fs::path& deck = table.document().path;
  output.file = table.get("file", default_output(deck));
  for (const std::string& name :
       table.find<std::vector<std::string>>("also").value_or(std::vector<std::string>())) {
    try {
      check_frame_format(output.also.emplace_back(name));
    } catch (const InputError& error) {
      table.fail("also", error.what());
    }
  }
  if (!checks_files) return;
  const auto resolved = [](const fs::path& path) {
    std::error_code error;
    return fs::weakly_canonical(fs::absolute(path, error), error);
  };
  std::set<fs::path> taken{resolved(deck), resolved(input)};
  const auto claim = [&](std::string_view key, const fs::path& path) {
    std::error_code error;
    if (!path.has_filename() || (fs::exists(path, error) && !fs::is_regular_file(path, error))) {
      table.fail(key, path.string() + " is not a plain file");
    }
    if (!fs::is_directory(resolved(path).parent_path(), error)) {
      table.fail(key, fmt::format("there is no folder for {}; create it first", path.string()));
    }
    if (!taken.insert(resolved(path)).second) {
      table.fail(key, fmt::format("this run already reads or writes {}; choose another name",
                                  path.string()));
    }
  };
  claim("file", output.file);
  if (is_frame_format(output.file)) {
    table.fail("file", fmt::format("is always H5MD; ask for other formats with also = [\"{}\"]",
                                   output.file.string()));
  }
  for (const fs::path& path : output.also) claim("also", path);
}

Group read_subset(Section& table, const Topology& topology, const Groups& groups) {
  const Group listed = read_types_and_ids(table, "frame_types", "frame_ids", topology);
  const Group named = groups.find(table, "frame_group");
  Group subset(topology.size(),
               [&](std::size_t p) { return listed.contains(p) && named.contains(p); });
  if (subset.count(topology.size()) == 0)
    table.fail("frame_group", "has no particle of these types and ids");
  return subset;
}

void read_frame_contents(Section& table, const Plan& plan, OutputPlan& output) {
  std::vector<std::string> names(kFrameFields.begin(), kFrameFields.end());
  names.insert(names.end(), {"type", "diameter"});
  const std::array wanted{&output.velocity, &output.force,          &output.energy,
                          &output.stress,   &output.changing.types, &output.changing.diameters};
  for (const std::string& field : table.get<std::vector<std::string>>("frame_fields", {}))
    *wanted[table.place_of(field, names, "frame_fields")] = true;
  const Topology& topology = plan.system.topology;
  output.changing.diameters = output.changing.diameters && topology.has_diameters();
  output.inherent_frames = table.get_added("inherent_frames", false);
  for (const Stage& stage : plan.schedule.stages()) {
    const ChangingKinds swapped = kinds_changed_by(stage.method, topology);
    if (swapped.types && table.has("frame_types"))
      table.fail("frame_types",
                 "cannot follow swaps of types, since all frames hold the same particles; choose "
                 "them by frame_ids");
    output.changing |= swapped;
    if (output.inherent_frames)
      require_minimizable(table, "inherent_frames", plan.physics, stage.method);
  }
}

/// Whether the frames of a run lie evenly in time. The first and the last step always have one.
bool has_even_frames(const Schedule& schedule, const OutputPlan& output) {
  const std::int64_t first = schedule.first_step();
  const std::int64_t last = schedule.last_step();
  const std::int64_t every = output.frames_every;
  if (output.frames_per_decade > 0 && last - first > 2 && every != 1) return false;
  const std::int64_t inner = every > 0 && last > first ? (last - 1) / every - first / every : 0;
  if (inner == 0) return true;
  const std::int64_t first_gap = every - first % every;
  const std::int64_t last_gap = (last - 1) % every + 1;
  if (first_gap != last_gap || (inner > 1 && first_gap != every)) return false;
  const double dt = schedule.stage_after(first).method.dt;
  return std::ranges::all_of(schedule.stages(), [&](const Stage& stage) {
    // A minimiser leaves out the frames between its convergence and the end of its stage.
    const bool may_skip =
        stage.method.minimizer && (stage.last_step() - 1) / every > stage.first_step / every;
    return stage.steps == 0 || (stage.method.dt == dt && !may_skip && !stage.goal);
  });
}

}  // namespace

void warn_of_format_losses(const Section& table, const Plan& plan) {
  const OutputPlan& output = plan.output;
  const FramesToWrite frames{
      plan.system.topology,     output.subset.count(plan.system.size()),
      plan.system.box,          {output.velocity, output.force, output.energy, output.stress},
      output.double_frames,     has_even_frames(plan.schedule, output),
      plan.schedule.last_step()};
  for (const fs::path& path : output.also) {
    for (const std::string& loss : find_losses(path, frames)) table.warn("also", loss);
  }
}

OutputPlan read_output(Section table, const Plan& plan, const Groups& groups, const fs::path& input,
                       bool checks_files) {
  const std::vector<std::string> free{"file",
                                      "thermo_every",
                                      "frames_every",
                                      "frames_per_decade",
                                      "checkpoint_every",
                                      "checkpoint_minutes"};
  std::vector<std::string> keys{"frame_fields", "frame_precision", "frame_types",
                                "frame_ids",    "frame_group",     "compression",
                                "also",         "inherent_frames"};
  keys.insert(keys.begin(), free.begin(), free.end());
  table.allow(keys);
  table.let_change(free);

  OutputPlan output;
  read_files(table, output, input, checks_files);
  output.thermo_every = table.get<std::int64_t>("thermo_every", 100, kStepCount);
  for (const Stage& stage : plan.schedule.stages()) {
    if (!stage.goal || !stage.goal->analysis.empty() ||
        (output.thermo_every > 0 && output.thermo_every <= stage.goal->every))
      continue;
    table.warn(
        "thermo_every",
        fmt::format("gives fewer rows than until takes samples of {}, so their error bar may "
                    "be wider than is wanted; lower it to {}, or raise until.every",
                    stage.goal->value, stage.goal->every));
  }
  output.frames_every = table.get<std::int64_t>("frames_every", 0, kStepCount);
  output.frames_per_decade =
      static_cast<int>(table.get<std::int64_t>("frames_per_decade", 0, {0, 1000}));
  output.checkpoint_every = table.get<std::int64_t>("checkpoint_every", 0, kStepCount);
  output.checkpoint_minutes = table.get("checkpoint_minutes", 5.0, kNotNegative);
  read_frame_contents(table, plan, output);
  output.double_frames = table.choose("frame_precision", std::array{"float", "double"}) == 1;
  output.compression = static_cast<int>(table.get<std::int64_t>("compression", 0, {0, 9}));
  output.subset = read_subset(table, plan.system.topology, groups);
  return output;
}

}  // namespace loup::deck
