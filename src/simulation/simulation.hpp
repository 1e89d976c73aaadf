#pragma once

#include "loup/loup.hpp"
#include "simulation/plan.hpp"

namespace loup {

/// Runs a plan's stages, with output and checkpoints, from its start or from where it was left.
RunResult simulate(Plan plan, const RunOptions& options);

/// Throws the InputError that simulate() would throw about the start state, and writes nothing.
void check_start(Plan plan);

}  // namespace loup
