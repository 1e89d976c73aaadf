#include "io/resume_export.hpp"

#include <fmt/format.h>

#include "core/log.hpp"
#include "io/h5md/reader.hpp"

namespace loup {

std::unique_ptr<FrameWriter> resume_export(const std::filesystem::path& path,
                                           const TrajectoryHeader& header, std::uint64_t mark,
                                           const std::filesystem::path& h5md,
                                           std::int64_t last_step) {
  if (reaches_mark(path, mark)) return open_frame_writer(path, header, {.resume_at = mark});
  log::warn(fmt::format("{} {}, so it is written again from {}", path.string(),
                        std::filesystem::exists(path) ? "was cut short or changed" : "is gone",
                        h5md.string()));
  const H5mdReader source(h5md);
  // The checkpoint says that the file is good up to `mark`. If it were written again in place, a
  // crash could leave it long enough to be trusted, but with holes.
  const std::uint64_t end = replace_frames(path, header, [&](FrameWriter& writer) {
    Frame frame;
    const std::vector<std::int64_t>& steps = source.frame_steps();
    for (std::size_t index = 0; index < steps.size() && steps[index] <= last_step; ++index) {
      source.read_frame(index, frame);
      writer.write(frame);
    }
  });
  return open_frame_writer(path, header, {.resume_at = end});
}

}  // namespace loup
