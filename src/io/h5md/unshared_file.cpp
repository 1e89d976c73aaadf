#include "io/h5md/unshared_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "io/h5md/driver.hpp"

namespace loup::h5 {
namespace {

struct UnsharedFile : H5FD_t {
  int descriptor;
  haddr_t declared_end;
};

const UnsharedFile& as_unshared(const H5FD_t* file) {
  return *static_cast<const UnsharedFile*>(file);
}

/// Leaves the system's reason where throw_library_failure() finds it.
herr_t note_errno() {
  H5Epush2(H5E_DEFAULT, __FILE__, __func__, __LINE__, H5E_ERR_CLS, H5E_IO, H5E_READERROR, "%s",
           std::strerror(errno));
  return -1;
}

herr_t read_unshared(H5FD_t* file, H5FD_mem_t /*type*/, hid_t /*transfer*/, haddr_t address,
                     std::size_t size, void* data) {
  char* const bytes = static_cast<char*>(data);
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(as_unshared(file).descriptor, bytes + done, size - done,
                                static_cast<off_t>(address + done));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return note_errno();
    done += std::max<ssize_t>(count, 0);
  }
  std::fill(bytes + done, bytes + size, 0);  // HDF5 expects zeros beyond the end
  return 0;
}

/// The driver has no way to compare two files, so HDF5 takes each for a new one.
hid_t register_unshared_driver() {
  H5FD_class_t driver = blank_driver("loup-reader", 401);
  driver.open = [](const char* name, unsigned, hid_t, haddr_t) -> H5FD_t* {
    const int descriptor = ::open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) return new UnsharedFile{{}, descriptor, 0};
    note_errno();
    return nullptr;
  };
  driver.close = [](H5FD_t* file) {
    close(as_unshared(file).descriptor);
    delete static_cast<UnsharedFile*>(file);
    return 0;
  };
  driver.query = [](const H5FD_t*, unsigned long* features) {
    *features = H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE;
    return 0;
  };
  driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t) { return as_unshared(file).declared_end; };
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    static_cast<UnsharedFile*>(file)->declared_end = end;
    return 0;
  };
  driver.get_eof = [](const H5FD_t* file, H5FD_mem_t) -> haddr_t {
    struct stat status {};
    return fstat(as_unshared(file).descriptor, &status) == 0 ? status.st_size : HADDR_UNDEF;
  };
  driver.get_handle = [](H5FD_t* file, hid_t, void** handle) {
    *handle = &static_cast<UnsharedFile*>(file)->descriptor;
    return 0;
  };
  driver.read = read_unshared;
  driver.write = [](H5FD_t*, H5FD_mem_t, hid_t, haddr_t, size_t, const void*) { return -1; };
  return check(H5FDregister(&driver));
}

}  // namespace

Handle open_unshared(const std::filesystem::path& path) {
  static const hid_t driver = register_unshared_driver();  // it must outlive all of its files
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_driver(access, driver, nullptr));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

bool is_at(hid_t file, const std::filesystem::path& path) {
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
  struct stat opened {};
  struct stat named {};
  return fstat(*static_cast<int*>(descriptor), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace loup::h5
