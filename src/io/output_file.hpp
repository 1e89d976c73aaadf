#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

namespace loup {

/// The memory of a plain value, or of `count` of them in a row, as OutputFile takes it.
template <class T>
std::string_view bytes_of(const T* first, std::size_t count = 1) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(first), count * sizeof(T)};
}

/// A buffered file. Every failure throws a RunError that names the file and the cause.
/// The destructor does not flush, since it could not report a failure.
class OutputFile {
 public:
  /// Opens the file, creating it if `keep` is 0, and cuts it to its first `keep` bytes.
  explicit OutputFile(std::filesystem::path path, std::uint64_t keep = 0);
  /// Opens a file that others may add to at the same time. Every write goes to its end, and size()
  /// counts only what this object has written.
  struct Shared {};
  OutputFile(std::filesystem::path path, Shared);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Counts the bytes that are still in the buffer too.
  [[nodiscard]] std::uint64_t size() const { return written_ + buffer_.size(); }

  void append(std::string_view bytes);

  /// Hands the buffer to the system, so that readers see it.
  void flush();

  /// Flushes, and waits until the file and its name would survive a power cut.
  void sync();

  /// Drops the buffer, and all of the file after its first `size` bytes, which must be flushed.
  void truncate(std::uint64_t size);

  /// Lets is_abandoned() know, until the file is closed, that a living process writes it.
  void mark_in_use();

  /// These two bypass the buffer, so they are for bytes that were flushed.
  void write_at(std::uint64_t offset, std::string_view bytes);
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t count) const;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t written_ = 0;
  std::string buffer_;
  bool is_shared_ = false;
  bool name_is_synced_ = false;
};

/// Whether the file exists, and no process has it marked as in use. On a file system without locks
/// that cannot be known, and the answer is no.
bool is_abandoned(const std::filesystem::path& path);

/// Where the bytes of `path` lie, or would lie: it follows links, even one whose target is missing.
std::filesystem::path follow_links(const std::filesystem::path& path);

/// Waits until what anyone has written to a file is on the disk.
void sync_file(const std::filesystem::path& path);

/// Whether a file can be written there, as far as permissions tell.
bool can_write(const std::filesystem::path& path);

/// A file's name is stored in its folder, which syncing the file does not cover.
void sync_folder_of(const std::filesystem::path& path);

/// Lets `fill` write PATH.tmp, then syncs that and renames it to `path`, so that `path` is never
/// half written. If `backup` is given, the file that was at `path` moves there first. Unless
/// it `is_durable`, it outlives a kill but perhaps not a power cut, and costs no wait for the disk.
void replace_file(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill,
                  const std::filesystem::path& backup = {}, bool is_durable = true);

}  // namespace loup
