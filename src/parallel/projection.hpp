#pragma once

#include "parallel/team.hpp"

namespace loup {

/// What it costs two cores to work together, in seconds.
struct SharingCosts {
  double loop = 0;      // to start and end a loop with one empty item for each
  double handover = 0;  // for a word that one writes to reach the other, which waits for it
  double line = 0;      // for each cache line of an array that moves from one to the other
};

/// For a machine with one core.
inline constexpr SharingCosts kTypicalSharingCosts{.loop = 4e-7, .handover = 1e-7, .line = 5e-9};

/// It takes a small part of a second, and needs two cores.
SharingCosts measure_sharing_costs();

/// A run on one thread.
struct TracedRun {
  LoopTrace loops;
  double seconds = 0;  // all time outside the items of the loops counts as serial

  [[nodiscard]] double serial_seconds() const;
};

/// Two runs of the same steps have the same loops. This takes the shorter time of each item, which
/// leaves out the moments at which the operating system had the core.
TracedRun without_interruptions(const TracedRun& first, const TracedRun& second);

/// Replays a run on imagined threads, each taking the next item when it is free, and returns its
/// seconds. `lines` is the number of times that a cache line moves to the busiest of them. It knows
/// nothing of memory bandwidth, of cores that are farther apart than those two, or of clock speeds.
double project_seconds(const TracedRun& run, int threads, double lines, const SharingCosts& costs);

}  // namespace loup
