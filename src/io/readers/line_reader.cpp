#include "io/readers/line_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "loup/error.hpp"

namespace loup::readers {
namespace {

constexpr std::size_t kBufferSize = 1 << 18;  // fits a core's cache; also the longest line
constexpr std::size_t kHeadSize = 1 << 16;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr auto kNowhere = std::string_view::npos;

}  // namespace

LineReader::LineReader(const std::filesystem::path& path)
    : path_(path.string()), file_(nullptr, gzclose), buffer_(new char[kBufferSize]) {
  std::error_code error;
  bytes_on_disk_ = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported) fail("this is a pipe or a device; save it to a file");
  if (error) fail("cannot read the file: {}", error.message());
  file_.reset(gzopen(path.c_str(), "rb"));  // zlib passes plain files through
  if (!file_) fail("cannot read the file: {}", std::generic_category().message(errno));

  refill();
  if (unread_.starts_with(kByteOrderMark)) unread_.remove_prefix(kByteOrderMark.size());
  if (unread_.find('\n') == kNowhere) line_end_ = '\r';
}

std::string_view LineReader::head() const { return unread_.substr(0, kHeadSize); }

bool LineReader::refill() {
  const std::size_t kept = unread_.size();
  if (kept == kBufferSize) {
    fail_at(line_number_ + 1,
            fmt::format("the line is longer than {} bytes; is the file damaged?", kBufferSize));
  }
  if (kept > 0) std::memmove(buffer_.get(), unread_.data(), kept);
  const int count =
      gzread(file_.get(), buffer_.get() + kept, static_cast<unsigned>(kBufferSize - kept));
  // The status is checked after every read, because zlib 1.3.2 forgets by the next one that the
  // file was cut short.
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail("cannot read the file: {}", std::generic_category().message(errno));
  if (status != Z_OK) fail("the gzip data are cut short or damaged; copy the file again");
  bytes_read_ += count;
  unread_ = {buffer_.get(), kept + static_cast<std::size_t>(count)};
  // Text pasted from a web page or a manual has these in place of spaces.
  for (auto at = unread_.find(kNoBreakSpace); at != kNowhere;
       at = unread_.find(kNoBreakSpace, at)) {
    std::fill_n(&buffer_[at], kNoBreakSpace.size(), ' ');
  }
  return count > 0;
}

bool LineReader::next_line() {
  std::size_t length = unread_.find(line_end_);
  while (length == kNowhere && refill()) length = unread_.find(line_end_);
  words_.clear();
  line_ = unread_.substr(0, length);
  if (unread_.empty()) return false;
  unread_.remove_prefix(length == kNowhere ? unread_.size() : length + 1);
  ++line_number_;
  return true;
}

bool LineReader::next_content() {
  while (next_line()) {
    const auto first = std::find_if_not(line_.begin(), line_.end(), is_space);
    if (first != line_.end() && *first != '#') return true;
  }
  return false;
}

bool LineReader::next_words() {
  if (!next_content()) return false;
  split_words(line_.substr(0, line_.find('#')), words_);
  return true;
}

LineReader::Bookmark LineReader::bookmark() const {
  return {bytes_read_ - static_cast<std::int64_t>(unread_.size()), line_number_};
}

void LineReader::return_to(const Bookmark& bookmark) {
  if (gzseek(file_.get(), bookmark.offset, SEEK_SET) < 0) fail("cannot go back in the file");
  bytes_read_ = bookmark.offset;
  line_number_ = bookmark.line_number;
  unread_ = {};
}

std::string_view LineReader::comment() const {
  const std::size_t hash = line_.find('#');
  return hash == kNowhere ? std::string_view{} : trim(line_.substr(hash + 1));
}

std::string LineReader::phrase(std::size_t first) const {
  std::string joined;
  for (std::size_t i = first; i < words_.size(); ++i) {
    if (i > first) joined += ' ';
    joined += words_[i];
  }
  return joined;
}

void LineReader::expect_words(std::size_t count, std::string_view layout) const {
  if (words_.size() == count) return;
  fail("expected {} value{} ({}) but found {} in {}; complete or correct the line", count,
       count == 1 ? "" : "s", layout, words_.size(), excerpt(line_));
}

std::string LineReader::where() const { return fmt::format("{}:{}", path_, line_number_); }

void LineReader::fail_at(std::int64_t line_number, std::string_view message) const {
  if (line_number == 0) throw InputError(fmt::format("{}: {}", path_, message));
  throw InputError(fmt::format("{}:{}: {}", path_, line_number, message));
}

}  // namespace loup::readers
