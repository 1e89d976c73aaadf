#pragma once

#include <cstdint>
#include <string_view>

#include "io/readers/line_reader.hpp"
#include "io/start_file.hpp"

namespace loup::readers {

/// Turns the momenta in file.system.velocity into velocities in the file's units, else in
/// `run_units`, else in metal units. Errors name `line`, which declares the column.
void convert_ase_momenta(StartFile& file, std::string_view run_units, const LineReader& lines,
                         std::int64_t line);

}  // namespace loup::readers
