#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "io/h5md/reader.hpp"
#include "simulation/provenance.hpp"
#include "simulation/stage_averages.hpp"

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
  fmt::print("frames:      {}, steps {} to {}, with position, image, species{}{} in {}\n",
             steps.size(), steps.front(), steps.back(), header.has_velocity ? ", velocity" : "",
             header.has_force ? ", force" : "", header.double_precision ? "double" : "float");
}

/// Returns whether any error bar is in doubt.
bool print_averages(const ThermoTable& table, const Stage& stage, std::size_t number) {
  const StageAverages averages = average_stage(table, stage);
  fmt::print("\nstage {}{}, steps {} to {}, {} row{}\n", number,
             stage.name.empty() ? "" : " (" + stage.name + ")", stage.first_step, stage.last_step(),
             averages.rows, averages.rows == 1 ? "" : "s");
  bool in_doubt = false;
  for (std::size_t k = 0; k < table.names.size() && averages.rows > 0; ++k) {
    const Average& value = averages.series[k];
    fmt::print("  {:18} {:16.10g}", table.names[k], value.mean);
    if (averages.rows > 1) fmt::print(" +- {:.2g}{}", value.error, value.settled ? "" : " ?");
    fmt::print("\n");
    in_doubt |= averages.rows > 1 && !value.settled;
  }
  return in_doubt;
}

}  // namespace

int info_command(const std::filesystem::path& path) {
  const H5mdReader file(path);
  const ThermoTable table = file.thermo();
  Parameters parameters = file.parameters();
  const std::vector<Stage> stages = stages_in(parameters);
  fmt::print("file:        {}\nwritten by:  {}\n", path.string(), parameters["platform"]);
  fmt::print("units:       {}\nprecision:   {}\n", file.header().units, parameters["precision"]);
  print_particles(file.header());
  print_frames(file);
  fmt::print("thermo rows: {}\n", table.step.size());
  if (!stages.empty() && !table.step.empty()) {
    const std::int64_t last = stages.back().last_step();
    fmt::print("state:       {}\n",
               table.step.back() == last
                   ? "finished"
                   : fmt::format("not finished, at step {} of {}", table.step.back(), last));
  }
  bool in_doubt = false;
  for (std::size_t k = 0; k < stages.size(); ++k)
    in_doubt |= print_averages(table, stages[k], k + 1);
  fmt::print(
      "\nEnergies are per particle. Error bars are one standard error, allowing for "
      "correlation.\n");
  if (in_doubt)
    fmt::print("? The series is too short, or still drifts, so its error bar may be too small.\n");
  return kFinished;
}

}  // namespace loup::cli
