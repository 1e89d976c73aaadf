#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/box.hpp"
#include "io/readers/cell_vectors.hpp"
#include "io/readers/formats.hpp"
#include "io/readers/line_reader.hpp"
#include "io/readers/type_table.hpp"

namespace loup::readers {

struct DataHeader {
  std::int64_t atoms = 0;
  std::array<std::int64_t, kBondedKinds.size()> terms{}, term_types{};  // of each kind
  Box box;
  CellVectors cell;  // if the file gives the box in that form
  std::string units;
  bool states_box = false;  // whether the file gives the dimension and the boundaries
  bool shifted = false;
  bool lacks_z = false;  // if so, the box has LAMMPS's default bounds along z
  std::int64_t end_line = 0;
};

/// Reads the title and header of a LAMMPS data file, and declares its types in `types`.
/// Stops on the heading of the first section.
DataHeader read_data_header(LineReader& lines, TypeTable& types, const ScriptStyles& script,
                            std::vector<std::string>& warnings);

/// The error for a line that the header needs.
std::string lacks_header_line(std::string_view keyword);

}  // namespace loup::readers
