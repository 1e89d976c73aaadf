#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "cli/results.hpp"
#include "core/log.hpp"
#include "core/words.hpp"
#include "stages/findings.hpp"
#include "stages/plan.hpp"

namespace loup::cli {
namespace {

void print_particles(const TrajectoryHeader& header) {
  const Topology& topology = header.topology;
  fmt::print("particles:   {}", header.system_size);
  if (header.system_size > std::ssize(topology.id))
    fmt::print(", of which frames hold {}", topology.size());
  fmt::print("\n");
  std::vector<std::size_t> counts(topology.types.size());
  for (const std::int32_t type : topology.type) ++counts[type];
  for (std::size_t type = 0; type < counts.size(); ++type) {
    const auto& [name, mass] = topology.types[type];
    fmt::print("{:12} {} of mass {}{}\n", fmt::format("  type {}:", type + 1), counts[type],
               mass.value_or(1), name.empty() ? "" : " (" + name + ")");
  }
  for (const BondedKindNames& names : kBondedKinds) {
    if (topology.count_of(names.kind) == 0) continue;
    fmt::print("{:<13}{} of {} type{}\n", fmt::format("{}:", names.plural),
               topology.count_of(names.kind), topology.types_of(names.kind),
               topology.types_of(names.kind) == 1 ? "" : "s");
  }
}

void print_frames(const H5mdReader& file) {
  const std::vector<std::int64_t>& steps = file.frame_steps();
  if (steps.empty()) return;
  Frame frame;
  file.read_frame(steps.size() - 1, frame);
  std::vector<std::string> axes;
  axes.reserve(frame.box.dimension);
  for (int k = 0; k < frame.box.dimension; ++k) {
    axes.push_back(frame.box.periodic[k] ? fmt::format("{:.8g}", frame.box.edges[k]) : "open");
  }
  const TrajectoryHeader& header = file.header();
  fmt::print("box:         {}\n", fmt::join(axes, " x "));
  if (frame.box.is_tilted()) fmt::print("tilts:       {:.8g}\n", fmt::join(frame.box.tilt, ", "));
  fmt::print("frames:      {}, steps {} to {}, with position, image, species{}{}{}{} in {}\n",
             steps.size(), steps.front(), steps.back(), header.has_velocity ? ", velocity" : "",
             header.has_force ? ", force" : "", header.has_energy ? ", energy" : "",
             header.has_stress ? ", stress" : "", header.double_precision ? "double" : "float");
}

/// Whether a thermo series is one that a study would report, rather than a part or a check of one.
bool is_main_result(const Quantity& value) {
  const std::string_view name = value.name;
  if (is_among(name, "temperature potential_energy total_energy")) return true;
  return value.data[0] != 0 && !std::isnan(value.data[0]) &&
         !is_among(name, "kinetic_energy conserved_energy pair_energy volume") &&
         std::ranges::none_of(words_of("pressure_ momentum_ angular_momentum_ length_ strain_"),
                              [&](std::string_view start) { return name.starts_with(start); });
}

/// Returns whether any error bar is in doubt. With only the significant digits come only the main
/// results.
bool print_stage(const Findings& found, std::size_t index, Digits digits) {
  const StageAverages& averages = found.stages[index];
  const Stage& stage = averages.stage;
  fmt::print("\n{}, steps {} to {}, {} row{}\n", stage_title(stage, index), stage.first_step,
             stage.last_step(), averages.rows, averages.rows == 1 ? "" : "s");
  if (averages.minimizes() && averages.rows > 0) {
    fmt::print("  {}\n", averages.converged == true
                             ? "converged; the values are those at the minimum"
                             : "the values are those of the last row");
  }
  bool in_doubt = false;
  for (const Quantity& value : averages.series) {
    if (digits == Digits::kAll || is_main_result(value)) in_doubt |= print_value(value, digits);
  }
  for (const Quantity& value : averages.derived) in_doubt |= print_value(value, digits);
  for (const std::string& warning : averages.warnings) fmt::print("  warning: {}\n", warning);
  return in_doubt;
}

/// The analyses and the last stage that has rows. Of the other stages, only the warnings.
void print_results(const Findings& found, const std::filesystem::path& path) {
  const std::string state = found.state();
  fmt::print("{}: {}{}{} particles, {} units\n", path.string(), state, state.empty() ? "" : "; ",
             found.file.header().system_size, found.file.header().units);
  bool in_doubt = print_analyses(found.analyses, Digits::kSignificant);
  std::size_t shown = found.stages.size();
  while (shown > 0 && found.stages[shown - 1].rows == 0) --shown;
  if (shown > 0) in_doubt |= print_stage(found, shown - 1, Digits::kSignificant);
  fmt::print("\n");
  for (std::size_t k = 0; k + 1 < shown; ++k) {
    for (const std::string& warning : found.stages[k].warnings)
      fmt::print("warning: {}: {}\n", stage_title(found.stages[k].stage, k), warning);
  }
  fmt::print("Energies and heat capacities are per particle. ");
  print_legend(in_doubt);
  fmt::print("--all shows the system, and every average of every stage.\n");
}

void print_all(const Findings& found, const std::filesystem::path& path) {
  fmt::print("file:        {}\nwritten by:  {}\n", path.string(), found.parameter("platform"));
  fmt::print("units:       {}\nprecision:   {}\n", found.file.header().units,
             found.parameter("precision"));
  print_particles(found.file.header());
  print_frames(found.file);
  fmt::print("thermo rows: {}\n", found.table.step.size());
  if (const std::string state = found.state(); !state.empty())
    fmt::print("state:       {}\n", state);
  bool in_doubt = false;
  for (std::size_t k = 0; k < found.stages.size(); ++k)
    in_doubt |= print_stage(found, k, Digits::kAll);
  in_doubt |= print_analyses(found.analyses);
  fmt::print("\nEnergies and heat capacities are per particle. ");
  print_legend(in_doubt);
}

Json stage_as_json(const Findings& found, std::size_t index) {
  const StageAverages& averages = found.stages[index];
  Json series = Json::object();
  for (const Quantity& value : averages.series) {
    series[value.name] = {{"value", value.data[0]},
                          {"error", value.error[0]},
                          {"settled", value.settled},
                          {"drifts", std::ranges::count(averages.drifting, value.name) > 0}};
  }
  return {{"number", index + 1},
          {"name", averages.stage.name},
          {"first_step", averages.stage.first_step},
          {"last_step", averages.stage.last_step()},
          {"rows", averages.rows},
          {"ensemble", averages.ensemble.name},
          {"converged", averages.converged ? Json(*averages.converged) : Json()},
          {"warnings", averages.warnings},
          {"averages", series},
          {"derived", values_as_json(averages.derived)}};
}

void print_json(const Findings& found, const std::filesystem::path& path) {
  Json stages = Json::array();
  for (std::size_t k = 0; k < found.stages.size(); ++k) stages.push_back(stage_as_json(found, k));
  Frame last;
  found.file.read_frame(found.file.frame_steps().size() - 1, last);
  const Vec3& edges = last.box.edges;
  fmt::print("{}", format_json({{"file", path.string()},
                                {"written_by", found.parameter("platform")},
                                {"units", found.file.header().units},
                                {"precision", found.parameter("precision")},
                                {"particles", found.file.header().system_size},
                                {"dimension", last.box.dimension},
                                {"box", {edges[0], edges[1], edges[2]}},
                                {"tilt", {last.box.tilt[0], last.box.tilt[1], last.box.tilt[2]}},
                                {"frames", found.file.frame_steps().size()},
                                {"thermo_rows", found.table.step.size()},
                                {"finished", is_finished(found.stages, found.table)},
                                {"stages", stages},
                                {"analyses", analyses_as_json(found.analyses)}}));
}

void print_averages_as_csv(const Findings& found) {
  fmt::print("stage,stage_name,name,value,error,settled,units\n");
  for (std::size_t k = 0; k < found.stages.size(); ++k) {
    const StageAverages& averages = found.stages[k];
    for (const auto& values : {averages.series, averages.derived}) {
      for (const Quantity& value : values)
        fmt::print("{},{},{}\n", k + 1, csv_field(averages.stage.name), value_as_csv(value));
    }
  }
}

}  // namespace

int info_command(const std::filesystem::path& path, const ReportForm& form) {
  const Findings found(path);
  if (form.json) {
    print_json(found, path);
  } else if (form.csv.empty()) {
    (form.all ? print_all : print_results)(found, path);
  } else {
    if (form.csv == "averages") {
      print_averages_as_csv(found);
    } else {
      print_csv(found.analyses, form.csv, {"averages"});
    }
    // A CSV table has no place for warnings, so they go to the log.
    for (const std::string& warning : found.warnings()) log::warn(warning);
  }
  return kFinished;
}

}  // namespace loup::cli
