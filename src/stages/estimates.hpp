#pragma once

// What a run will need, in bytes, judged from its start state.

namespace loup {

struct Physics;
struct Plan;
struct System;

/// The peak resident memory, as if one process held the whole system. It is collective.
double estimate_memory(const Plan& plan);
/// The same without stages, outputs or analyses.
double estimate_memory(const System& system, const Physics& physics);

/// The output files and two checkpoints.
double estimate_disk(const Plan& plan);

}  // namespace loup
