#include "io/frame_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "core/suggest.hpp"
#include "io/writers/formats.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

struct Format {
  std::string_view name;  // the extension
  OpenFormat* open;
  bool holds_one_frame = false;
};

constexpr std::array kFormats{
    Format{".lammpstrj", open_lammps_dump},
    Format{".extxyz", open_extxyz},
    Format{".gsd", open_gsd},
    Format{".data", open_lammps_data, true},
    Format{".dcd", open_dcd},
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

std::unique_ptr<FrameWriter> open_frame_writer(const std::filesystem::path& path,
                                               const TrajectoryHeader& header,
                                               const FrameWriterOptions& options) {
  return format_of(path).open(path, header, options);
}

}  // namespace loup
