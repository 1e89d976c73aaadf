#pragma once

#include <functional>

#include "io/frame.hpp"
#include "stages/plan.hpp"

namespace loup {

/// Describes the frames of a run. Only the first rank's header is complete. On several ranks its
/// topology stays sliced, unless the frames hold a subset or go to other formats too. Collective.
TrajectoryHeader make_header(const Engine& engine, const OutputPlan& plan);

/// Puts these pair forces in place of the header's.
void describe_pairs(const PairModel& model, TrajectoryHeader& header);

/// Calls `work` on the first rank, while the others send it their slices of the header whenever it
/// asks for them. Collective.
void serve_slices(TrajectoryHeader& header, const std::function<void()>& work);

}  // namespace loup
