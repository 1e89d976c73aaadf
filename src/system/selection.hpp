#pragma once

#include <functional>
#include <vector>

#include "system/group.hpp"
#include "system/system.hpp"

// Ways to choose particles for an edit.

namespace loup {

/// The rising places of all particles of a fixed group, on every rank. Collective.
std::vector<std::size_t> places_of(const Group& group, std::size_t particles);

/// The group, and all particles that share a molecule with one of it. Molecule 0 stands for none.
/// Collective.
Group whole_molecules(const Topology& topology, const Group& group);

/// The `count` of `places` whose lots are lowest, in rising order.
std::vector<std::size_t> draw_lots(const std::vector<std::size_t>& places, std::size_t count,
                                   const std::function<double(std::size_t)>& lot);

}  // namespace loup
