#include "io/lock_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/log.hpp"
#include "io/output_file.hpp"
#include "loup/error.hpp"

namespace loup {

LockFile::LockFile(const std::filesystem::path& output, std::string_view other_way)
    : path_(follow_links(output).string() + ".lock") {
  while (true) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
      throw InputError(fmt::format("cannot write {}: {}", output.string(), std::strerror(errno)));
    }
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) {
        log::warn(fmt::format("cannot lock {} ({}), so make sure that no other run writes it",
                              output.string(), std::strerror(errno)));
        return;
      }
      close(descriptor_);
      throw InputError(
          fmt::format("another run is writing {}; wait for it, or {}", output.string(), other_way));
    }
    // The run before may have removed the file between our open and our lock.
    struct stat held {};
    struct stat named {};
    if (fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 &&
        held.st_ino == named.st_ino) {
      return;
    }
    close(descriptor_);
  }
}

LockFile::~LockFile() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace loup
