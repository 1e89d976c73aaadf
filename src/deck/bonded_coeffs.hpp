#pragma once

#include <set>

#include "deck/section.hpp"
#include "io/start_file.hpp"
#include "simulation/physics.hpp"

namespace loup::deck {

/// Reads the potentials of [bonds], [angles] or [dihedrals] into Physics::bonded, for the `types`
/// that the system has. `other_keys` are for the caller.
void read_bonded_coeffs(Section& table, BondedKind kind, const StartFile& start,
                        const std::set<std::int64_t>& types,
                        const std::vector<std::string>& other_keys, Physics& physics);

}  // namespace loup::deck
