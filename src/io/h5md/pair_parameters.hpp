#pragma once

#include <optional>

#include "io/h5md/hdf5.hpp"
#include "potentials/pair_potential.hpp"

// The run's pair potential among the parameters, if it is one named style.

namespace loup::h5 {

void write_pair_parameters(hid_t group, const std::optional<PairPotential>& pair);

/// Empty also for a style that this release does not know.
std::optional<PairPotential> read_pair_parameters(hid_t file, std::size_t types);

/// Whether both are the same, as far as every release has stored them.
bool has_same_lennard_jones(const std::optional<PairPotential>& a,
                            const std::optional<PairPotential>& b);

}  // namespace loup::h5
