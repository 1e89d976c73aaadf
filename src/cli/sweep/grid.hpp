#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/sweep/point.hpp"

namespace loup::cli {

/// The points that a command line names.
struct Grid {
  std::vector<std::string> keys;
  std::vector<Point> points;  // none without --points, --vary and --seeds
};

/// All combinations of the rows of --points, of each --vary with its --with, and of the seeds. They
/// are numbered from 1, with the last of these changing fastest. Throws InputError.
Grid make_grid(const SweepArguments& arguments);

/// Combines the grid with each set of values that `earlier` has for the keys that the grid lacks.
Grid fill_in_keys(const Grid& grid, const std::map<std::size_t, Point>& earlier);

}  // namespace loup::cli
