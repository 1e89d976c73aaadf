#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/findings.hpp"

// The columns of a sweep's table that hold results.

namespace loup::cli {

struct SweepRow {
  std::size_t point = 0;
  std::vector<Quantity> values;  // none unless the point has finished
  std::vector<std::string> warnings;
};

/// The last stage's values, those of the analyses, and the warnings of the whole run.
SweepRow sweep_row(std::size_t point, const Findings& found);

/// The header, and then one line for each row, as CSV.
std::vector<std::string> format_results(const std::vector<SweepRow>& rows);

/// Points that agree to the last bit suggest that a varied key has no effect.
void warn_of_equal_rows(const std::vector<SweepRow>& rows);

}  // namespace loup::cli
