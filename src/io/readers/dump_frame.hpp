#pragma once

#include <cstdint>

#include "core/box.hpp"
#include "io/readers/line_reader.hpp"
#include "system/system.hpp"

namespace loup::readers {

struct DumpFrame {
  std::int64_t count = 0;
  Box box;
};

/// Finds the frame of a step in a LAMMPS dump, for a caller that chooses the columns itself.
/// Leaves `lines` on its ITEM: ATOMS.
DumpFrame open_dump_frame(LineReader& lines, std::int64_t step);

/// For positions whose `scaled` coordinates have been multiplied by the edges: adds what the tilts
/// contribute.
void lean_scaled_positions(const LineReader& lines, const Axes& scaled, System& system);

}  // namespace loup::readers
