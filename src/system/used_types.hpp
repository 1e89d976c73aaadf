#pragma once

#include <vector>

#include "system/group.hpp"
#include "system/system.hpp"

// A file that numbers its types by element has many that no particle has.

namespace loup {

/// For each type, whether a particle has it. Collective if the topology is sliced.
std::vector<bool> types_in_use(const Topology& topology);

/// For each type, how many particles of the group have it. Collective.
std::vector<std::int64_t> count_types(const Topology& topology, const Group& group = {});

/// Every type must have a mass. Collective.
double total_mass(const Topology& topology);

/// Spreads a list with one mass for each type in use over all types. The others keep the mass that
/// they have, or get 1. A list of any other length comes back as it is.
std::vector<double> masses_for_all_types(std::vector<double> listed, const Topology& topology);

}  // namespace loup
