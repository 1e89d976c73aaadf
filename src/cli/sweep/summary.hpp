#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/sweep/table.hpp"

namespace loup::cli {

/// Combines the seeds, writes summary.csv, curves/, critical-point.csv and summary.json into the
/// folder, and logs what the user should know. `names` are those of the tables' values.
void save_summary(const std::filesystem::path& folder, std::vector<std::string> keys,
                  const std::vector<SweepRow>& rows, const std::vector<std::string>& names);

}  // namespace loup::cli
