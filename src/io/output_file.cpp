#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "loup/error.hpp"

namespace loup {
namespace {

constexpr std::size_t kBufferSize = std::size_t{1} << 18;

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path,
                       int cause = errno) {
  throw RunError(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(cause)));
}

/// Returns 0 or an errno. Some file systems have nothing to sync, and say so with EINVAL.
int sync_descriptor(int descriptor) {
  return ::fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, std::uint64_t keep) : path_(std::move(path)) {
  if (keep > 0) {
    std::error_code error;
    const std::uint64_t found = std::filesystem::file_size(path_, error);
    if (error) fail("continue", path_, error.value());
    if (found < keep) {
      throw RunError(fmt::format("cannot continue {}: it has {} bytes, but {} had been written",
                                 path_.string(), found, keep));
    }
    std::filesystem::resize_file(path_, keep, error);
    if (error) fail("shorten", path_, error.value());
  }
  descriptor_ =
      ::open(path_.c_str(), O_RDWR | O_CLOEXEC | (keep > 0 ? 0 : O_CREAT | O_TRUNC), 0666);
  if (descriptor_ < 0) fail("open", path_);
  written_ = keep;
}

OutputFile::OutputFile(std::filesystem::path path, Shared)
    : path_(std::move(path)), is_shared_(true) {
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT | O_APPEND, 0666);
  if (descriptor_ < 0) fail("open", path_);
}

OutputFile::~OutputFile() { ::close(descriptor_); }

void OutputFile::append(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kBufferSize) flush();
  if (bytes.size() <= kBufferSize) {
    buffer_ += bytes;
    return;
  }
  write_at(written_, bytes);
  written_ += bytes.size();
}

void OutputFile::flush() {
  write_at(written_, buffer_);
  written_ += buffer_.size();
  buffer_.clear();
}

void OutputFile::sync() {
  flush();
  if (const int cause = sync_descriptor(descriptor_); cause != 0) fail("sync", path_, cause);
  if (!name_is_synced_) sync_folder_of(path_);
  name_is_synced_ = true;
}

void OutputFile::truncate(std::uint64_t size) {
  buffer_.clear();
  written_ = size;
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail("shorten", path_);
}

// Others hold the lock only for an instant, so waiting for it is safe.
void OutputFile::mark_in_use() { ::flock(descriptor_, LOCK_EX); }

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t done =
        is_shared_ ? ::write(descriptor_, bytes.data(), bytes.size())
                   : ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) fail("write", path_, done < 0 ? errno : EIO);
    bytes.remove_prefix(done);
    offset += done;
  }
}

std::string OutputFile::read_at(std::uint64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  for (std::size_t filled = 0; filled < count;) {
    const ssize_t done =
        ::pread(descriptor_, &bytes[filled], count - filled, static_cast<off_t>(offset + filled));
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) fail("read", path_, done < 0 ? errno : EIO);
    filled += done;
  }
  return bytes;
}

bool is_abandoned(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_free = ::flock(descriptor, LOCK_SH | LOCK_NB) == 0;
  ::close(descriptor);
  return is_free;
}

std::filesystem::path follow_links(const std::filesystem::path& path) {
  std::filesystem::path target = path;
  std::error_code error;
  for (int links = 0; links < 40 && std::filesystem::is_symlink(target, error); ++links)
    target = target.parent_path() / std::filesystem::read_symlink(target, error);
  return target;
}

void sync_file(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = descriptor < 0 ? errno : sync_descriptor(descriptor);
  ::close(descriptor);
  if (cause != 0) fail("sync", path, cause);
}

bool can_write(const std::filesystem::path& path) {
  std::error_code error;
  if (path.empty() || std::filesystem::is_directory(path, error)) return false;
  // Some files are replaced by renaming, for which the folder's permission is enough.
  return ::access(path.c_str(), W_OK) == 0 ||
         ::access((path.parent_path() / ".").c_str(), W_OK) == 0;
}

void sync_folder_of(const std::filesystem::path& path) {
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0 && errno == EACCES) return;  // a folder that we may write to but not list
  if (descriptor < 0) fail("sync the folder of", path);
  const int cause = sync_descriptor(descriptor);
  ::close(descriptor);
  if (cause != 0) fail("sync the folder of", path, cause);
}

void replace_file(const std::filesystem::path& path, const std::function<void(OutputFile&)>& fill,
                  const std::filesystem::path& backup, bool is_durable) {
  const std::string temporary = path.string() + ".tmp";
  try {
    OutputFile file(temporary);
    fill(file);
    is_durable ? file.sync() : file.flush();
    if (!backup.empty() && std::rename(path.c_str(), backup.c_str()) != 0 && errno != ENOENT) {
      fail("replace", backup);
    }
    if (std::rename(temporary.c_str(), path.c_str()) != 0) fail("replace", path);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
  if (is_durable) sync_folder_of(path);
}

}  // namespace loup
