#pragma once

#include <string_view>

#include "lammps/language/usage.hpp"

namespace loup::lammps {

/// Keywords of read_data and create_box that only make room in LAMMPS's arrays.
inline constexpr std::string_view kRoomKeywords =
    "extra/bond/per/atom:1 extra/angle/per/atom:1 extra/dihedral/per/atom:1 "
    "extra/improper/per/atom:1 extra/special/per/atom:1";

Command read_data_command();

}  // namespace loup::lammps
