#pragma once

#include <functional>
#include <vector>

#include "lammps/language/usage.hpp"
#include "system/group.hpp"
#include "system/system.hpp"

// The ways in which several commands choose atoms.

namespace loup::lammps {

/// The rising places of a group's atoms.
std::vector<std::size_t> places_of(const Group& group, std::size_t atoms);

/// The group, and all atoms that share a molecule with one of it. Molecule 0 stands for none.
Group whole_molecules(const Topology& topology, const Group& group);

/// A word that is a number from 0 to 1.
double fraction_of(const Argument& argument, std::size_t k = 0);

/// That fraction of `count`, rounded down.
std::size_t share_of(std::size_t count, const Argument& fraction, std::size_t k = 0);

/// The `count` of `places` whose lots are lowest, in rising order.
std::vector<std::size_t> draw_lots(const std::vector<std::size_t>& places, std::size_t count,
                                   const std::function<double(std::size_t)>& lot);

}  // namespace loup::lammps
