#pragma once

#include "io/readers/formats.hpp"
#include "io/readers/line_reader.hpp"

namespace loup::readers {

/// Starts on a frame's first line, and stops on that of the next frame or at the end of the file.
/// `units` are those that earlier frames have stated.
using ReadTextFrame = StartFile(LineReader& lines, const Request& request, std::string_view units);

/// The frames of a text file, one after another.
FrameStream stream_text(const Request& request, ReadTextFrame* read_frame);

}  // namespace loup::readers
