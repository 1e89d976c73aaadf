#pragma once

#include "io/frame.hpp"
#include "io/h5md/hdf5.hpp"

// Angles and dihedrals, laid out like the bonds: their members are under /connectivity, and their
// types and potentials under /parameters.

namespace loup::h5 {

void write_angular_connectivity(hid_t file, const TrajectoryHeader& header);
void write_angular_parameters(hid_t group, const TrajectoryHeader& header);

/// Gives all of them the first type. `id_offset` is what has been added to the file's ids.
void read_angular_connectivity(hid_t file, hid_t particles, std::int64_t id_offset,
                               Topology& topology);
/// For a file of loup, whose connectivity has been read.
void read_angular_parameters(hid_t file, TrajectoryHeader& header);

}  // namespace loup::h5
