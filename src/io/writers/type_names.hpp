#pragma once

#include <string>
#include <vector>

#include "system/system.hpp"

namespace loup {

/// Whether every type is named after a chemical element. ASE accepts no other species.
bool types_are_elements(const Topology& topology);

/// A symbol for each type: the names, if they are elements. Otherwise a lone type is X, the dummy
/// element, and a mixture is H, He, Li and so on, because OVITO tells types apart by symbol only.
std::vector<std::string> element_symbols(const Topology& topology);

/// Whether every type has a name that can stand in a column: a letter first, no blank and no '#'.
bool types_have_names(const Topology& topology);

/// Whether, besides, no two types share a name, so that names can take the place of numbers.
bool types_have_distinct_names(const Topology& topology);

}  // namespace loup
