#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "lammps/run/world.hpp"

// What the log says after a run, in LAMMPS's layout.

namespace loup {
struct Profile;
}

namespace loup::lammps {

struct Minimization {
  std::string_view reason;
  std::array<double, 3> energies{};  // the first, the last but one, and the last
  std::array<ForceNorms, 2> forces{};
  std::int64_t evaluations = 0;
};

/// Of the steps of one run.
struct Timing {
  double seconds = 0;
  double cpu_seconds = 0;  // of all threads of this rank
};

void print_speed(Session& session, const Timing& timing);
void print_cpu_use(Session& session, const Timing& timing);
void print_minimization(Session& session, const Minimization& stats);
void print_breakdown(Session& session, const Profile& profile, const Timing& timing);

}  // namespace loup::lammps
