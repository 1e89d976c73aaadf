#pragma once

#include "io/readers/formats.hpp"

namespace loup::readers {

bool is_gsd(std::string_view head);
StartFile read_gsd(const Request& request);
FrameStream stream_gsd(const Request& request);

}  // namespace loup::readers
