#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cli/sweep/point.hpp"

namespace loup::cli {

/// The deck or script that a sweep runs.
struct SweepSource {
  std::filesystem::path path;  // empty if it is not known
  bool is_script = false;
  std::vector<std::string> overrides;
  std::string precision;               // of a script
  std::filesystem::path start_folder;  // from which `path` and a script's input files count

  [[nodiscard]] std::filesystem::path path_from_here() const {
    return start_folder == std::filesystem::current_path() ? path : start_folder / path;
  }
};

/// What a sweep remembers in its folder, as sweep.json.
struct Record {
  SweepSource source;
  std::vector<std::string> keys;
  std::map<std::size_t, Point> points;  // by number

  /// What the file held when this was read from it; empty if there was no file.
  std::string text_read;
};

/// Without a file, the record is empty. Throws InputError.
Record read_record(const std::filesystem::path& folder);

/// Creates the folder if need be. Returns false, and writes nothing, if another process has saved
/// something else since the record was read.
[[nodiscard]] bool save_record(const std::filesystem::path& folder, const Record& record);

/// Replaces a file of the folder as a whole, even while other processes do the same.
void save_sweep_file(const std::filesystem::path& path, const std::string& text);

}  // namespace loup::cli
