#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <vector>

#include "cli/sweep/grid.hpp"
#include "cli/sweep/input.hpp"
#include "cli/sweep/record.hpp"

// Which point has which number. Once a point has files, it keeps its number.

namespace loup::cli {

/// The N of each point-N.h5md in the folder, or for a script of each point-N.
std::set<std::size_t> numbers_in_folder(const std::filesystem::path& folder, bool of_script);

/// Adds to the record the points that have files in the folder but are not in it, as all those of
/// the first release are. Then adds the grid's new points, and returns the numbers of all the
/// grid's. Unless it `has_source`, it does not read the deck or the script.
std::vector<std::size_t> add_points(Record& record, Grid grid, const SweepInput& input,
                                    const std::filesystem::path& folder, bool has_source);

/// Makes the grid's points the only ones. They keep their numbers only if they were that already.
std::vector<std::size_t> replace_points(Record& record, Grid grid);

/// Whether a point's file has another number for one of its keys than the point has.
bool contradicts(const Setup& stored, const Point& point);

}  // namespace loup::cli
