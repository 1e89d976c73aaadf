#pragma once

#include "lammps/language/usage.hpp"

namespace loup::lammps {

/// The parts of atom_commands() that have files of their own.
Commands delete_commands();
Commands set_commands();

}  // namespace loup::lammps
