#pragma once

#include <cstdint>

#include "io/frame.hpp"
#include "io/h5md/hdf5.hpp"

// Bonds and molecules. A file has none of this unless its frames' particles do.

namespace loup::h5 {

/// Writes /connectivity/bonds and the molecule ids.
void write_connectivity(hid_t file, const TrajectoryHeader& header);

/// Adds what H5MD has no place for to the group that becomes /parameters.
void write_bond_parameters(hid_t group, const TrajectoryHeader& header);

/// Reads /connectivity/bonds of any program, as bonds of one type, into a topology that has its
/// ids. The file's ids are lower than those by `id_offset`.
void read_connectivity(hid_t file, hid_t particles, std::int64_t id_offset, Topology& topology);

/// Reads the rest from a file of loup, into a header that has its bonds.
void read_bond_parameters(hid_t file, TrajectoryHeader& header);

/// Whether a file of loup has the header's bonds and molecules. It reads one slice at a time.
bool has_same_connectivity(hid_t file, const TrajectoryHeader& header);

bool has_same_bond_forces(hid_t file, const TrajectoryHeader& header);

}  // namespace loup::h5
