#pragma once

#include <string>

#include "lammps/language/text.hpp"
#include "lammps/script.hpp"

namespace loup::lammps {

/// A text that is the same for two processes in one folder if they would run the same commands.
std::string describe_work(const Script& script, const ScriptOptions& options);

using Environment = std::map<std::string, std::string>;

/// The variables that the script, and those that it names, will read from the environment.
Environment environment_of(const Script& script);

/// Empty for a variable that is not set.
std::string value_in_environment(const std::string& name);

}  // namespace loup::lammps
