#pragma once

#include <vector>

#include "core/stopwatch.hpp"

namespace loup {

/// Learns how fast each rank is, since one on a slow or busy core would hold up all the others.
class Pace {
 public:
  /// Collective. `work` is what this rank has had to do in each step since the last call.
  /// Returns the speeds of the ranks, which are near 1.
  const std::vector<double>& update(double work);

 private:
  Stopwatch watch_;
  double seconds_communicating_ = 0;
  std::vector<double> speeds_;
};

}  // namespace loup
