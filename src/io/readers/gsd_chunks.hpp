#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "io/gsd_layout.hpp"
#include "loup/error.hpp"

namespace loup::readers {

/// Reads versions 1 and 2 of the GSD file layer. Every size is checked against that of the file
/// before memory is allocated for it. Failures throw InputError.
class GsdChunks {
 public:
  using Entries = std::map<std::string, GsdEntry>;  // by the chunk's name

  explicit GsdChunks(const std::filesystem::path& path);

  [[nodiscard]] const GsdHeader& header() const { return header_; }
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t frames() const { return frames_; }

  Entries entries_of(std::int64_t frame);

  /// Fails unless the whole chunk is in the file, and has so many numbers.
  void require_shape(const GsdEntry& entry, std::uint64_t rows, std::uint64_t columns) const;

  /// `count` of a chunk's numbers, from `first` on, whichever type they are stored in.
  /// T is double or std::int64_t.
  template <class T>
  std::vector<T> numbers(const GsdEntry& entry, std::uint64_t first, std::uint64_t count);

  /// One text for each row.
  std::vector<std::string> texts(const GsdEntry& entry);

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError(path_ + ": " + fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  [[nodiscard]] bool holds(std::uint64_t location, std::uint64_t count, std::uint64_t bytes) const;
  template <class T>
  std::vector<T> read(std::uint64_t location, std::uint64_t count);
  GsdEntry entry_at(std::uint64_t place);
  template <class Test>
  std::uint64_t count_entries_while(std::uint64_t end, const Test& test);
  void read_names();

  std::string path_;
  std::ifstream file_;
  std::uint64_t size_;
  GsdHeader header_;
  std::vector<std::string> names_;
  std::uint64_t entries_ = 0;
  std::int64_t frames_ = 0;
};

}  // namespace loup::readers
