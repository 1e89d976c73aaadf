#pragma once

#include <string>
#include <vector>

#include "cli/sweep/table.hpp"

namespace loup::cli {

/// The runs of one set of values.
struct SeedGroup {
  SweepRow mean;  // its point has no seed, and its errors come from the spread between the seeds
  std::vector<const SweepRow*> runs;  // those that have gone into it

  /// Those of the mean's warnings that the log should have too, such as that the seeds disagree.
  std::vector<std::string> alarms;

  /// The error bar that the mean of a value would have from the runs' own; NaN if it is unknown.
  [[nodiscard]] double error_within_runs(std::string_view name) const;
};

/// In the order of their first rows. They refer to `rows`.
std::vector<SeedGroup> combine_seeds(const std::vector<SweepRow>& rows);

struct Estimate {
  double value = kUnknown;
  double error = kUnknown;
};

/// The mean, with the standard error from the spread. One estimate keeps its own error.
Estimate mean_of_seeds(const std::vector<Estimate>& estimates);

}  // namespace loup::cli
