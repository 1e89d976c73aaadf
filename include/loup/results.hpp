#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loup::results {

/// A single value with its error bar. What cannot be determined is NaN.
struct Value {
  std::string name;
  std::string units;
  double value = 0;
  double error = 0;      // one standard error, allowing for correlation
  bool settled = false;  // false if the error bar may be too small
};

/// A column of an analysis's table.
struct Column {
  std::string name;
  std::string label;
  std::string units;
  std::vector<double> values;
  std::vector<double> errors;  // empty for the first column, which the others depend on
};

/// What one analysis has found.
struct Analysis {
  std::string name;
  std::string style;
  std::string caution;  // empty unless there is a reason to doubt the result
  std::int64_t samples = 0;
  std::int64_t first_step = 0;
  std::int64_t last_step = 0;
  std::vector<Value> values;
  std::vector<Column> columns;
};

}  // namespace loup::results
