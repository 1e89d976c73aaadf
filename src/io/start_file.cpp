#include "io/start_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "core/suggest.hpp"
#include "io/h5md/start.hpp"
#include "io/readers/formats.hpp"
#include "io/readers/gsd.hpp"
#include "io/readers/line_reader.hpp"

namespace loup {
namespace {

struct StartFormat {
  std::string_view name;
  bool (*recognises)(std::string_view head);
  StartFile (*read)(const readers::Request& request);
  FrameStream (*stream)(const readers::Request& request) = nullptr;  // null if it has one frame
};

bool is_hdf5(std::string_view head) { return head.starts_with("\x89HDF"); }
StartFile read_h5md(const readers::Request& file) {
  return read_h5md_start(file.path, file.frame, file.run_units, file.sliced);
}
FrameStream stream_h5md(const readers::Request& file) {
  return open_h5md_stream(file.path, file.run_units);
}

// The first match wins. XYZ comes last because a data file's title may be a bare number too.
constexpr std::array kStartFormats{
    StartFormat{"H5MD", is_hdf5, read_h5md, stream_h5md},
    StartFormat{"GSD", readers::is_gsd, readers::read_gsd, readers::stream_gsd},
    StartFormat{"LAMMPS dump", readers::is_lammps_dump, readers::read_lammps_dump,
                readers::stream_lammps_dump},
    StartFormat{"LAMMPS data", readers::is_lammps_data, readers::read_lammps_data},
    StartFormat{"XYZ", readers::is_xyz, readers::read_xyz, readers::stream_xyz},
};

/// Files that people bring by mistake, known by their first bytes.
struct Unreadable {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array kUnreadable{
    Unreadable{"\xFF\xFE", "the text is in UTF-16; save it as UTF-8"},
    Unreadable{"\xFE\xFF", "the text is in UTF-16; save it as UTF-8"},
    Unreadable{"BZh", "the file is packed with bzip2; unpack it, or use gzip"},
    Unreadable{"\xFD\x37zXZ", "the file is packed with xz; unpack it, or use gzip"},
    Unreadable{"\x28\xB5\x2F\xFD", "the file is packed with zstd; unpack it, or use gzip"},
    Unreadable{"PK\x03\x04", "the file is a zip archive; unpack it"},
    Unreadable{"LammpS RestartT", "this is a LAMMPS restart file; convert it with write_data"},
};

const StartFormat& start_format_of(const std::filesystem::path& path) {
  const readers::LineReader lines(path);
  const std::string_view head = lines.head();
  for (const auto& [magic, advice] : kUnreadable) {
    if (head.starts_with(magic)) lines.fail("{}", advice);
  }
  for (const StartFormat& format : kStartFormats) {
    if (format.recognises(head)) return format;
  }
  if (trim(head).empty()) lines.fail("the file is empty");
  lines.fail_at(1,
                fmt::format("cannot tell the format of a file that starts with {}; loup reads {}",
                            excerpt(head.substr(0, head.find('\n'))),
                            fmt::join(names_of(kStartFormats), ", ")));
}

}  // namespace

StartFile read_start_file(const std::filesystem::path& path, std::optional<std::int64_t> frame,
                          std::string_view run_units, bool sliced) {
  return start_format_of(path).read({path, frame, run_units, sliced});
}

FrameStream open_frame_stream(const std::filesystem::path& path, std::string_view units) {
  const StartFormat& format = start_format_of(path);
  const readers::Request request{.path = path, .run_units = units, .for_analysis = true};
  if (format.stream != nullptr) return format.stream(request);
  return [only = std::optional(format.read(request))]() mutable {
    return std::exchange(only, std::nullopt);
  };
}

void divide_momenta(StartFile& start, std::span<const double> masses) {
  if (start.momentum.empty()) return;
  System& system = start.system;
  system.velocity = std::exchange(start.momentum, {});
  for (std::size_t k = 0; k < system.velocity.size(); ++k) {
    const std::size_t type = system.topology.type[k];
    const double mass =
        system.topology.types[type].mass.value_or(type < masses.size() ? masses[type] : 1);
    for (double& component : system.velocity[k]) component /= mass;
  }
}

}  // namespace loup
