#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "io/frame.hpp"

namespace loup {

/// Streams frames to a file in another program's format. Failures throw RunError.
class FrameWriter {
 public:
  virtual ~FrameWriter() = default;

  /// When this returns the frame is in the file, where a reader can see it.
  virtual void write(const Frame& frame) = 0;

  /// Makes the frames so far durable, and returns a mark from which a later run can go on.
  virtual std::uint64_t sync() = 0;
};

struct FrameWriterOptions {
  bool unwrapped = false;
  /// 0 starts the file afresh. A mark from sync() keeps the frames before it and drops the rest.
  std::uint64_t resume_at = 0;
};

/// Whether the extension of `path` names a format.
bool is_frame_format(const std::filesystem::path& path);

/// Throws InputError, with the choices, unless the extension of `path` names a format.
/// Returns whether that format holds one frame only, so that each write replaces the one before.
bool check_frame_format(const std::filesystem::path& path);

/// Picks the format by extension. `header` must outlive the writer.
std::unique_ptr<FrameWriter> open_frame_writer(const std::filesystem::path& path,
                                               const TrajectoryHeader& header,
                                               const FrameWriterOptions& options = {});

}  // namespace loup
