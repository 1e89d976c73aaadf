#pragma once

#include <cstddef>
#include <vector>

#include "cli/sweep/input.hpp"

namespace loup::cli {

/// Checks every point before any runs, and returns how many can run side by side.
int check_points(const SweepInput& input, const std::vector<Point>& points,
                 const RunOptions& options);

/// Returns the exit status. One point's failure does not stop the others. `total` is the number of
/// the sweep's last point.
int run_points(const SweepInput& input, const std::vector<Point>& points, std::size_t total,
               RunOptions options, int jobs);

}  // namespace loup::cli
