#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "io/start_file.hpp"

/// For each format, a test of a file's first bytes and a reader.
namespace loup::readers {

/// What a script has set before it reads a data file. They hold whatever its comments say.
struct ScriptStyles {
  std::string_view atom;  // all are empty without a script
  std::string_view pair;
  std::array<std::string_view, kBondedKinds.size()> bonded;
  std::string_view units;
  bool skips_coeffs = false;
};

struct Request {
  std::filesystem::path path;
  std::optional<std::int64_t> frame;
  std::string_view run_units;  // empty if unknown
  bool sliced;                 // whether each rank keeps only its slice
  ScriptStyles styles;
  bool for_analysis = false;  // if so, what only bears on forces is skipped and not refused
};

/// In a two-dimensional data file, a z this small is another program's rounding.
inline constexpr double kFlatness = 1e-12;

/// Whether one of LAMMPS's atom styles allows bonds, angles or dihedrals.
inline bool atom_style_has(std::string_view style, BondedKind kind) {
  return style == "molecular" || style == "full" || (style == "angle" && kind != kDihedrals) ||
         (style == "bond" && kind == kBonds);
}

bool is_lammps_data(std::string_view head);
StartFile read_lammps_data(const Request& request);

bool is_lammps_dump(std::string_view head);
StartFile read_lammps_dump(const Request& request);
FrameStream stream_lammps_dump(const Request& request);

bool is_xyz(std::string_view head);
StartFile read_xyz(const Request& request);
FrameStream stream_xyz(const Request& request);

}  // namespace loup::readers
