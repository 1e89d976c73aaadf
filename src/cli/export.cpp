#include <fmt/format.h>

#include <cmath>

#include "cli/commands.hpp"
#include "core/log.hpp"
#include "io/frame_writer.hpp"
#include "io/h5md/reader.hpp"
#include "io/lock_file.hpp"
#include "stages/provenance.hpp"

namespace loup::cli {
namespace {

/// Says what the format cannot hold of `count` frames, from `first` on.
void warn_of_export_losses(const ExportArguments& arguments, const H5mdReader& file,
                           std::int64_t first, std::int64_t count) {
  const auto index = [&](std::int64_t k) { return first + k * arguments.stride; };
  const auto gap_before = [&](std::int64_t k) {
    return file.frame_times()[index(k)] - file.frame_times()[index(k - 1)];
  };
  const TrajectoryHeader& header = file.header();
  Frame frame;
  file.read_frame(first, frame);
  FramesToWrite frames{
      .topology = header.topology,
      .particles = header.topology.size(),
      .box = frame.box,
      .has_field = {header.has_velocity, header.has_force, header.has_energy, header.has_stress},
      .double_precision = header.double_precision,
      .last_step = file.frame_steps()[index(count - 1)]};
  for (std::int64_t k = 2; k < count; ++k) {
    if (std::abs(gap_before(k) - gap_before(1)) > 1e-6 * gap_before(1))
      frames.is_evenly_spaced = false;
  }
  for (const std::string& loss : find_losses(arguments.output, frames)) log::warn(loss);
}

}  // namespace

void check_replaceable(const std::filesystem::path& output, const std::filesystem::path& input,
                       bool overwrite) {
  if (!std::filesystem::exists(output)) return;
  if (std::filesystem::equivalent(output, input))
    throw InputError(output.string() + " is the input");
  if (!overwrite) throw InputError(output.string() + " exists; replace it with --overwrite");
}

int export_command(const ExportArguments& arguments) {
  const std::filesystem::path& output = arguments.output;
  const bool keeps_one_frame = check_frame_format(output);
  const H5mdReader file(arguments.input);
  const std::int64_t count = std::ssize(file.frame_steps());
  const auto frame_at = [&](std::string_view option, std::int64_t index) {
    if (index >= -count && index < count) return index < 0 ? index + count : index;
    throw InputError(fmt::format("{} {}: {} has {} frames, numbered from 0, or back from -1",
                                 option, index, arguments.input.string(), count));
  };
  const std::int64_t first = frame_at("--first", arguments.first);
  const std::int64_t last = frame_at("--last", arguments.last);
  if (first > last)
    throw InputError(
        fmt::format("--first is frame {}, which is after --last, frame {}", first, last));
  const std::int64_t selected = (last - first) / arguments.stride + 1;

  const LockFile lock(output);
  check_replaceable(output, arguments.input, arguments.overwrite);
  warn_of_export_losses(arguments, file, first, selected);
  TrajectoryHeader header = file.header();
  if (keeps_one_frame &&
      has_own_pair_at(file.parameters(),
                      file.frame_steps()[first + (selected - 1) * arguments.stride])) {
    log::warn(fmt::format(
        "the stage of this frame had a pair table of its own, so {} gets no pair coefficients",
        output.string()));
    header.pair.reset();
  }
  const auto writer = open_frame_writer(output, header, {.unwrapped = arguments.unwrapped});
  Frame frame;
  for (std::int64_t k = keeps_one_frame ? selected - 1 : 0; k < selected; ++k) {
    file.read_frame(first + k * arguments.stride, frame);
    writer->write(frame);
  }
  writer->sync();
  log::info(keeps_one_frame || selected == 1
                ? fmt::format("wrote the frame of step {} to {}", frame.step, output.string())
                : fmt::format("wrote {} frames to {}", selected, output.string()));
  return kFinished;
}

}  // namespace loup::cli
