#pragma once

#include "io/frame_writer.hpp"

namespace loup {

/// Goes on with a file that had the frames of `h5md` up to `last_step` when sync() returned `mark`.
/// If it has since been removed or cut short, it is written again from those frames.
std::unique_ptr<FrameWriter> resume_export(const std::filesystem::path& path,
                                           const TrajectoryHeader& header, std::uint64_t mark,
                                           const std::filesystem::path& h5md,
                                           std::int64_t last_step);

}  // namespace loup
