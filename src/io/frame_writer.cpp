#include "io/frame_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string_view>

#include "core/suggest.hpp"
#include "io/output_file.hpp"
#include "io/writers/formats.hpp"
#include "io/writers/losses.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

struct Format {
  std::string_view name;  // the extension
  OpenFormat* open;
  FindLosses* losses;
  bool (*begins_frame)(std::string_view line) = nullptr;  // for a text trajectory
  bool holds_one_frame = false;
};

bool begins_dump_frame(std::string_view line) { return line == "ITEM: TIMESTEP"; }
bool begins_xyz_frame(std::string_view line) {
  return !line.empty() && line.find_first_not_of("0123456789") == std::string_view::npos;
}

constexpr std::array kFormats{
    Format{".lammpstrj", open_lammps_dump, lammps_dump_losses, begins_dump_frame},
    Format{".extxyz", open_extxyz, extxyz_losses, begins_xyz_frame},
    Format{".gsd", open_gsd, gsd_losses},
    Format{".data", open_lammps_data, lammps_data_losses, nullptr, true},
    Format{".dcd", open_akma_dcd, dcd_losses},
};

const Format& format_of(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  for (const Format& format : kFormats) {
    if (format.name == extension) return format;
  }
  throw InputError(fmt::format("{}: the extension names no format that loup writes; {}",
                               path.string(), suggest(extension, names_of(kFormats))));
}

}  // namespace

bool is_frame_format(const std::filesystem::path& path) {
  return std::any_of(kFormats.begin(), kFormats.end(), [&](const Format& format) {
    return format.name == path.extension().string();
  });
}

bool check_frame_format(const std::filesystem::path& path) {
  return format_of(path).holds_one_frame;
}

std::vector<std::string> find_losses(const std::filesystem::path& path,
                                     const FramesToWrite& frames) {
  std::vector<std::string> losses = format_of(path).losses(frames);
  for (std::string& loss : losses) loss = fmt::format("{} {}", path.string(), loss);
  return losses;
}

bool reaches_mark(const std::filesystem::path& path, std::uint64_t mark) {
  if (mark == 0) return true;
  std::ifstream file(path, std::ios::binary);
  const auto last = file.seekg(static_cast<std::streamoff>(mark - 1)).get();
  const Format& format = format_of(path);
  if (!file || format.begins_frame == nullptr) return !file.fail();
  // A text file that was written again from the H5MD frames may have other digits, and then its
  // frames no longer end where the marks of older checkpoints say.
  if (last != '\n') return false;
  if (file.peek() == '\0') return true;  // A crash leaves zeros for what was not yet synced.
  std::string line;
  return !std::getline(file, line) || file.eof() || format.begins_frame(line);
}

std::unique_ptr<FrameWriter> open_frame_writer(const std::filesystem::path& path,
                                               const TrajectoryHeader& header,
                                               const FrameWriterOptions& options) {
  return format_of(path).open(path, header, options);
}

std::uint64_t replace_frames(const std::filesystem::path& path, const TrajectoryHeader& header,
                             const std::function<void(FrameWriter&)>& fill) {
  std::uint64_t mark = 0;
  replace_file(follow_links(path), [&](const OutputFile& temporary) {
    const std::unique_ptr<FrameWriter> writer = format_of(path).open(temporary.path(), header, {});
    fill(*writer);
    mark = writer->sync();
  });
  return mark;
}

}  // namespace loup
