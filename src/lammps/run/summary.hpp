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

void print_minimization(Session& session, const Minimization& stats);
void print_summary(Session& session, const Profile& profile, bool has_speed);

}  // namespace loup::lammps
