#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace loup {

/// Stands for a value that cannot be determined, such as the error of a single sample.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// A column of a table, or a single value, with all that a plot needs to know about it.
struct Quantity {
  std::string name;
  std::string label;  // columns with the same label share their axes
  std::string units;
  std::vector<double> data;
  std::string legend;
  std::string scale = "linear";     // or "log", or "index" for an x that only names its rows
  std::vector<std::int64_t> reach;  // for each number, over how many samples its terms overlap
  std::vector<double> error;
  bool settled = false;  // of a single value: false if its error bar may be too small
};

/// What one analysis has found.
struct AnalysisResult {
  std::vector<Quantity> columns;  // the first is x, and has no error
  std::vector<Quantity> values;
  std::string note;
  std::string name;
  std::string style;
  std::string title;
  std::int64_t samples = 0;
  std::int64_t first_step = 0;
  std::int64_t last_step = 0;
};

/// The powers of the base units in a quantity.
struct Dimension {
  int energy = 0;
  int length = 0;
  int time = 0;
  int temperature = 0;
};

/// As in "Å²/fs".
std::string unit_label(const Units& units, Dimension dimension);

/// The unit in which thermo rows give the pressure.
std::string pressure_label(const Units& units, int dimension);

/// Adds a single value, and outside of reduced units the same in SI, as NAME_si.
void add_value_with_si(AnalysisResult& result, Quantity value, const Units& units,
                       Dimension dimension);

}  // namespace loup
