#pragma once

#include "lammps/session.hpp"

// What the log says after a run, in LAMMPS's layout.

namespace loup::lammps {

/// How long the steps of one run took.
struct RunTime {
  double seconds = 0;
  double cpu_seconds = 0;  // of all threads of this rank
};

void print_speed(Session& session, const RunTime& timing);
void print_cpu_use(Session& session, const RunTime& timing);
void print_minimization(Session& session, const Convergence& stats);
void print_breakdown(Session& session, const Profile& profile, const RunTime& timing);

}  // namespace loup::lammps
