#pragma once

#include <string_view>

#include "lammps/language/text.hpp"

namespace loup::lammps {

/// All that LAMMPS has of one kind: "command", "function", "thermo keyword", "attribute", "flag",
/// or the styles of a command such as "fix". Empty for any other kind.
Words lammps_names(std::string_view kind);

}  // namespace loup::lammps
