#include "io/readers/text_stream.hpp"

#include <memory>
#include <string>

namespace loup::readers {

FrameStream stream_text(const Request& request, ReadTextFrame* read_frame) {
  const auto lines = std::make_shared<LineReader>(request.path);
  lines->next_words();
  return [lines, request, read_frame, run_units = std::string(request.run_units),
          units = std::string()]() mutable -> std::optional<StartFile> {
    if (lines->words().empty()) return {};
    Request own = request;
    own.run_units = run_units;  // the request has only a view, which need not last
    StartFile frame = read_frame(*lines, own, units);
    units = frame.units;
    return frame;
  };
}

}  // namespace loup::readers
