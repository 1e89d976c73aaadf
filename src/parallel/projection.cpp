#include "parallel/projection.hpp"

#include <algorithm>

namespace loup {

double project_efficiency(const LoopTrace& trace, double seconds, int threads) {
  double projected = seconds;
  for (const std::vector<double>& loop : trace) {
    std::vector<double> busy(threads);
    for (const double item : loop) {
      *std::min_element(busy.begin(), busy.end()) += item;
      projected -= item;
    }
    projected += *std::max_element(busy.begin(), busy.end()) + kAssumedLoopCost;
  }
  return seconds / (projected * threads);
}

}  // namespace loup
