#pragma once

#include "parallel/team.hpp"

namespace loup {

/// What starting and ending one parallel loop is assumed to cost on a large node, in seconds.
inline constexpr double kAssumedLoopCost = 5e-6;

/// Replays a trace of `seconds` on imagined threads, each taking the next item when it is free,
/// and returns their parallel efficiency. All time outside the trace's items counts as serial.
/// It knows nothing of memory bandwidth, remote caches or clock speeds.
double project_efficiency(const LoopTrace& trace, double seconds, int threads);

}  // namespace loup
