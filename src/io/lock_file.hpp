#pragma once

#include <filesystem>

namespace loup {

/// Claims an output file for this run, through PATH.lock. The output itself is not locked, since
/// that would keep HDF5 readers out. The system frees the claim of a killed run.
class LockFile {
 public:
  /// Throws InputError if another run has the claim, or if the folder cannot be written.
  explicit LockFile(const std::filesystem::path& output);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace loup
