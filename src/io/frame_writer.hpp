#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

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
  /// What the header of a DCD file says until it has two frames.
  std::int64_t steps_apart = 1;
  double dt = 1;
};

/// Whether the extension of `path` names a format.
bool is_frame_format(const std::filesystem::path& path);

/// Throws InputError, with the choices, unless the extension of `path` names a format.
/// Returns whether that format holds one frame only, so that each write replaces the one before.
bool check_frame_format(const std::filesystem::path& path);

/// What a frame may hold for each particle, beside its position.
inline constexpr std::array kFrameFields{"velocity", "force", "energy", "stress"};

/// A description of the frames that are to be written, from which a format tells what it would
/// lose.
struct FramesToWrite {
  const Topology& topology;  // for its types
  std::size_t particles = 0;
  Box box;
  std::array<bool, kFrameFields.size()> has_field{};
  bool double_precision = false;
  bool is_evenly_spaced = true;  // in time
  std::int64_t last_step = 0;
};

/// One warning for each thing that the format of `path` would lose or get wrong.
std::vector<std::string> find_losses(const std::filesystem::path& path,
                                     const FramesToWrite& frames);

/// Whether a file still holds all that was in it when sync() returned `mark`.
bool reaches_mark(const std::filesystem::path& path, std::uint64_t mark);

/// Picks the format by extension. `header` must outlive the writer.
std::unique_ptr<FrameWriter> open_frame_writer(const std::filesystem::path& path,
                                               const TrajectoryHeader& header,
                                               const FrameWriterOptions& options = {});

/// Lets `fill` write a whole trajectory, which takes the place of `path` only once it is durable.
/// Returns the mark of its end.
std::uint64_t replace_frames(const std::filesystem::path& path, const TrajectoryHeader& header,
                             const std::function<void(FrameWriter&)>& fill);

}  // namespace loup
