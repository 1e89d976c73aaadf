#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "potentials/curve.hpp"

namespace loup {

struct TableRequest {
  std::filesystem::path path;
  std::string keyword;     // of a section in LAMMPS's format; may be empty if there is only one
  std::string_view units;  // of the run
};

/// The distance of a row, counted from 0, in a section whose heading has R or RSQ.
double evenly_spaced_row(const std::array<double, 2>& ends, std::int64_t row, std::int64_t count,
                         bool is_even_in_squares);

/// Reads a potential in LAMMPS's table format, or as plain columns of the distance, the energy and
/// perhaps the force. Throws an InputError that names the line.
TablePointer read_table_file(const TableRequest& request, std::vector<std::string>& warnings);

}  // namespace loup
