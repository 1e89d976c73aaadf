#pragma once

#include "particles/domain.hpp"

namespace loup {

/// How often a cache line would have to move to the core of the busiest thread.
struct LineTraffic {
  double in_step = 0;
  double in_build = 0;
};

/// For the blocks and ghosts as they are, shared among so many threads. For one rank.
LineTraffic count_line_traffic(const Domain& domain, int threads, bool double_precision);

}  // namespace loup
