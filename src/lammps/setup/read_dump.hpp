#pragma once

#include "lammps/language/usage.hpp"

namespace loup::lammps {

Command read_dump_command();

}  // namespace loup::lammps
