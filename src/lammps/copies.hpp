#pragma once

#include <string>

#include "lammps/language/text.hpp"
#include "lammps/script.hpp"

namespace loup::lammps {

/// A text that is the same for two processes in one folder if they would run the same commands.
std::string describe_work(const Script& script, const ScriptOptions& options);

}  // namespace loup::lammps
