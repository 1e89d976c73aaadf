#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "io/start_file.hpp"

namespace loup {

/// One frame of an H5MD file, from loup or another program, as a start state. Throws InputError.
/// `frame` counts from 0, or back from -1; without it the last frame is read.
StartFile read_h5md_start(const std::filesystem::path& path, std::optional<std::int64_t> frame = {},
                          bool sliced = false);

}  // namespace loup
