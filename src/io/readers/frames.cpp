#include "io/readers/frames.hpp"

#include <deque>

namespace loup::readers {
namespace {

void skip_particles(LineReader& lines, std::int64_t count, std::int64_t frame) {
  for (std::int64_t row = 0; row < count; ++row) {
    if (lines.next_content()) continue;
    lines.fail("the file ends after {} of the {} particles of frame {}; {}", row, count, frame,
               frame == 0 ? "correct the count or restore the rest"
                          : fmt::format("set frame = {} for the last whole one", frame - 1));
  }
}

}  // namespace

void seek_frame(LineReader& lines, std::optional<std::int64_t> frame,
                const std::function<std::int64_t()>& read_header) {
  const std::int64_t wanted = frame.value_or(-1);
  std::deque<LineReader::Bookmark> latest;  // the starts of the last -wanted frames
  std::int64_t count = 0;
  for (;; ++count) {
    const LineReader::Bookmark start = lines.bookmark();
    if (!lines.next_words()) break;
    if (count == wanted) return lines.return_to(start);
    skip_particles(lines, read_header(), count);
    latest.push_back(start);
    if (wanted >= 0 || count + wanted >= 0) latest.pop_front();
  }
  if (wanted >= 0 || count + wanted < 0) {
    lines.fail_at(0, fmt::format("there is no frame {}; the file holds {}, so choose from {} to {}",
                                 wanted, count, -count, count - 1));
  }
  lines.return_to(latest.front());
}

}  // namespace loup::readers
