#pragma once

#include "io/frame_writer.hpp"

namespace loup {

using OpenFormat = std::unique_ptr<FrameWriter>(const std::filesystem::path& path,
                                                const TrajectoryHeader& header,
                                                const FrameWriterOptions& options);

/// One function for each format, each in a file of its own and listed in frame_writer.cpp.
OpenFormat open_lammps_dump, open_extxyz, open_gsd, open_lammps_data;

}  // namespace loup
