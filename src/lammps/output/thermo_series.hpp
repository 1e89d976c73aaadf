#pragma once

#include <string>
#include <vector>

#include "lammps/session.hpp"

// A script's thermo table as the series of an H5MD file.

namespace loup::lammps {

/// One value of a row of the table, as it was before it was formatted.
struct ThermoCell {
  std::string word;  // of thermo_style
  std::string heading;
  double value = 0;
};

/// Values under the names of their series.
struct SeriesRow {
  Words names;
  std::vector<double> values;
  std::size_t own = 0;  // so many at the front are loup's own series, and the rest are columns

  /// In the order of `wanted`, with NaN for those that it lacks.
  [[nodiscard]] std::vector<double> pick(const Words& wanted) const;
};

/// Loup's own series, from the computes that the table uses, and then those `cells` that are
/// neither among them nor timings. It evaluates no variable. A run must be under way.
SeriesRow make_series_row(Session& session, const std::vector<ThermoCell>& cells = {});

}  // namespace loup::lammps
