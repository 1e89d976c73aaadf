#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "io/readers/line_reader.hpp"

namespace loup::readers {

/// Leaves `lines` just before the wanted frame, which counts as in read_start_file.
/// `read_header` starts on a frame's first line, reads up to its first particle and returns the
/// number of particles. Their lines are counted here but not parsed.
void seek_frame(LineReader& lines, std::optional<std::int64_t> frame,
                const std::function<std::int64_t()>& read_header);

}  // namespace loup::readers
