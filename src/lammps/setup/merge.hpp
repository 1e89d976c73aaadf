#pragma once

#include <cstdint>
#include <string>

#include "system/system.hpp"

namespace loup::lammps {

struct Session;

/// `id` plus `offset`. Fails if that is too large.
std::int64_t raised_id(std::int64_t id, std::int64_t offset);

/// Puts more atoms among the session's, in order of id, and fails if an id is taken. The newcomers
/// need velocities and images. They join `group`, and no other. Positions are not wrapped.
void merge_atoms(Session& session, const System& more, const std::string& group = "all");

}  // namespace loup::lammps
