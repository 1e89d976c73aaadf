#pragma once

#include <cstdint>
#include <string>

#include "core/box.hpp"
#include "io/readers/line_reader.hpp"
#include "io/readers/type_table.hpp"

namespace loup::readers {

struct DataHeader {
  std::int64_t atoms = 0;
  std::int64_t bonds = 0;
  std::int64_t bond_types = 0;
  Box box;
  std::string units;
  bool states_box = false;  // whether the file gives the dimension and the boundaries
  bool shifted = false;
};

/// Reads the title and header of a LAMMPS data file, and declares its types in `types`.
/// Stops on the heading of the first section.
DataHeader read_data_header(LineReader& lines, TypeTable& types);

}  // namespace loup::readers
