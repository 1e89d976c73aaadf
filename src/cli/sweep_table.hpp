#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "observables/result.hpp"

// The columns of a sweep's table that hold results.

namespace loup::cli {

struct SweepRow {
  std::size_t point = 0;
  std::vector<Quantity> values;  // none unless the point has finished
  std::vector<std::string> warnings;
};

/// The given `names`, and then those of the other values in the rows.
std::vector<std::string> value_names(const std::vector<SweepRow>& rows,
                                     std::vector<std::string> names = {});

/// The header, and then one line for each row, as CSV.
std::vector<std::string> format_results(const std::vector<SweepRow>& rows,
                                        const std::vector<std::string>& names);

/// Points that agree to the last bit suggest that a varied key has no effect.
void warn_of_equal_rows(const std::vector<SweepRow>& rows);

}  // namespace loup::cli
