#pragma once

#include "io/frame_writer.hpp"

namespace loup {

/// What a format would lose of these frames. Each text continues a sentence that begins with the
/// file's name.
using FindLosses = std::vector<std::string>(const FramesToWrite& frames);

FindLosses lammps_dump_losses, extxyz_losses, gsd_losses, dcd_losses, lammps_data_losses;

}  // namespace loup
