#pragma once

#include <span>

namespace loup {

struct Average {
  double mean = 0;
  double error = 0;      // one standard error, allowing for correlation
  bool settled = false;  // false if the series is too short to tell, so that `error` may be too low
};

/// Averages over ever longer blocks (Flyvbjerg and Petersen), and takes the error from the first
/// block length that is long compared with the correlation time.
Average average(std::span<const double> series);

/// Whether the first quarter of a series differs from its second half by far more than chance
/// allows. That catches both a steady trend and a slow start. A short series never drifts.
bool drifts(std::span<const double> series);

}  // namespace loup
