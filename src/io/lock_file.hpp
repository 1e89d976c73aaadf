#pragma once

#include <filesystem>
#include <string_view>

namespace loup {

/// Claims an output file for this run, through PATH.lock. The output itself is not locked, since
/// that would keep HDF5 readers out. The system frees the claim of a killed run.
class LockFile {
 public:
  /// Throws InputError if another run has the claim, or if the folder cannot be written. The
  /// message offers `other_way`.
  explicit LockFile(const std::filesystem::path& output,
                    std::string_view other_way = "choose another file with --set output.file=");
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace loup
