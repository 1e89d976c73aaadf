#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "io/h5md/layout.hpp"
#include "io/h5md/writer.hpp"

namespace loup::h5 {

/// What a resumed run keeps of its file.
struct ResumePoint {
  std::size_t frames = 0;
  std::size_t thermo_rows = 0;
  std::optional<std::int64_t> last_frame_step;
  std::optional<std::int64_t> last_thermo_step;
  Parameters parameters;  // the file's, with the layout's on top
  bool parameters_changed = false;
};

/// Reads the file, and throws unless it was written for this header and these thermo series.
ResumePoint find_resume_point(const std::filesystem::path& path, const TrajectoryHeader& header,
                              const H5mdLayout& layout,
                              std::optional<std::int64_t> keep_frames_until,
                              std::optional<std::int64_t> keep_rows_until);

/// Cuts every series to the length that `point` keeps.
void drop_later_rows(const std::filesystem::path& path, const std::vector<SeriesPlan>& plans,
                     const ResumePoint& point, bool keeps_journal);

}  // namespace loup::h5
