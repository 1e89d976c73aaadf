#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "io/start_file.hpp"

namespace loup {

/// One frame of an H5MD file, from loup or another program, as a start state. Throws InputError.
/// `frame` counts from 0, or back from -1; without it the last frame is read.
StartFile read_h5md_start(const std::filesystem::path& path, std::optional<std::int64_t> frame = {},
                          std::string_view run_units = {}, bool sliced = false);

/// All frames of such a file, as open_frame_stream gives them.
FrameStream open_h5md_stream(const std::filesystem::path& path, std::string_view units);

}  // namespace loup
