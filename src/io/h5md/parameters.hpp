#pragma once

#include <string>
#include <vector>

#include "io/frame.hpp"
#include "io/h5md/hdf5.hpp"
#include "io/h5md/writer.hpp"

namespace loup::h5 {

/// Goes up when a change would make an earlier release misread a file.
/// A file has version 1 unless it needs more: 2 came with the bond styles beside harmonic and fene,
/// and 3 with types and diameters that change from frame to frame.
inline constexpr int kFormatVersion = 3;

/// Writes a whole new /parameters, and then links it in place of any earlier one.
void write_parameters(hid_t file, const TrajectoryHeader& header, const H5mdLayout& layout);

/// Whether loup wrote the file. Throws if it did so in a newer format.
bool has_loup_parameters(hid_t file);

/// The header, except for the bonds and what /particles says: ids, species, fields and precision.
TrajectoryHeader read_header_parameters(hid_t file);

/// Every single text, including the header's `units` and `truncation`.
Parameters read_text_parameters(hid_t file);

std::vector<std::string> read_thermo_names(hid_t file);

}  // namespace loup::h5
