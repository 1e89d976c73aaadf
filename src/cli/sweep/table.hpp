#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/sweep/point.hpp"
#include "observables/result.hpp"

// The rows of a sweep's tables, and their columns that hold results.

namespace loup::cli {

/// The results of one run, or of the runs that differ only in their seeds.
struct SweepRow {
  Point point;
  std::vector<std::string> warnings;
  std::vector<Quantity> values;        // none unless the point has finished
  std::vector<AnalysisResult> curves;  // the analyses that have a table, without their values
  Settings settings;                   // that the run was made with

  // These are known only for a deck.
  std::string units;
  int dimension = 3;
  std::optional<double> thermostat;  // its temperature, if the last stage is canonical
  bool drifts = false;               // in the last stage

  /// Null if there is no such value, or if it is unknown.
  [[nodiscard]] const Quantity* known_value(std::string_view name) const;
};

/// The given `names`, and then those of the other values in the rows.
std::vector<std::string> value_names(const std::vector<SweepRow>& rows,
                                     std::vector<std::string> names = {});

using Cells = std::vector<std::string>;

/// The point's value for each key.
Cells key_cells(const Point& point, const std::vector<std::string>& keys);

/// Adds two cells, which are empty for what is unknown.
void add_value_and_error(Cells& cells, double value, double error);

/// These add the columns that averages.csv and summary.csv share.
void add_result_headings(Cells& cells, const std::vector<std::string>& names);
void add_results(Cells& cells, const SweepRow& row, const std::vector<std::string>& names);

/// The same text for rows that agree to the last bit.
std::string fingerprint(const SweepRow& row);

/// Such rows suggest that a varied key has no effect.
void warn_of_equal_rows(const std::vector<SweepRow>& rows);

}  // namespace loup::cli
