#pragma once

#include <string>

#include "lammps/language/text.hpp"
#include "lammps/script.hpp"

namespace loup::lammps {

/// A text that is the same for two processes in one folder if they would run the same commands.
std::string describe_work(const Script& script, const ScriptOptions& options);

/// The values that the script, and those that it names, read from the environment.
std::string environment_of(const Script& script);

}  // namespace loup::lammps
