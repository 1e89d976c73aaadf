#pragma once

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

}  // namespace loup::cli
