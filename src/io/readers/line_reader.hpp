#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/words.hpp"

struct gzFile_s;

namespace loup::readers {

/// Reads a plain or gzipped text file line by line in constant memory, and knows where it is
/// for the sake of errors. The views that it gives out last until the next line is read.
class LineReader {
 public:
  /// A place between two lines.
  struct Bookmark {
    std::int64_t offset = 0;
    std::int64_t line_number = 0;
  };

  explicit LineReader(const std::filesystem::path& path);

  /// The first bytes, unpacked and without a byte-order mark. Ask before reading a line.
  [[nodiscard]] std::string_view head() const;
  [[nodiscard]] std::uintmax_t bytes_on_disk() const { return bytes_on_disk_; }

  /// Moves to the next line, whatever it holds. These three return false at the end of the file.
  bool next_line();
  /// Moves to the next line that holds more than white space and a # comment.
  bool next_content();
  /// Does the same, and splits what comes before the comment into words.
  bool next_words();

  [[nodiscard]] Bookmark bookmark() const;
  void return_to(const Bookmark& bookmark);

  [[nodiscard]] std::int64_t line_number() const { return line_number_; }
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::string_view comment() const;
  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }
  /// The words from `first` on, with single spaces between them.
  [[nodiscard]] std::string phrase(std::size_t first = 0) const;
  /// Fails unless the line has `count` words. `layout` tells the user what they are.
  void expect_words(std::size_t count, std::string_view layout) const;

  /// The word in a column as a number. `what` names it in the error.
  [[nodiscard]] double real(std::size_t column, std::string_view what) const {
    const auto value = parse_real(words_.at(column));
    if (!value) fail("{} is {}; it must be a finite number", what, excerpt(words_[column]));
    return *value;
  }
  [[nodiscard]] std::int64_t integer(std::size_t column, std::string_view what) const {
    const auto value = parse_integer(words_.at(column));
    if (!value) fail("{} is {}; it must be a whole number", what, excerpt(words_[column]));
    return *value;
  }

  /// "path:line"
  [[nodiscard]] std::string where() const;
  [[nodiscard]] const std::string& path() const { return path_; }
  [[noreturn]] void fail_at(std::int64_t line_number, std::string_view message) const;
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    fail_at(line_number_, fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  bool refill();

  std::string path_;
  std::uintmax_t bytes_on_disk_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<char[]> buffer_;
  std::string_view unread_;  // the part of the buffer after the current line
  std::int64_t bytes_read_ = 0;
  char line_end_ = '\n';
  std::int64_t line_number_ = 0;
  std::string_view line_;
  std::vector<std::string_view> words_;
};

}  // namespace loup::readers
