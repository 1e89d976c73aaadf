#pragma once

#include <fmt/format.h>
#include <hdf5.h>

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

/// A thin layer over HDF5's C API. Call it only inside guarded().
namespace loup::h5 {

/// Something is wrong with a file. guarded() adds the file's name.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws a Failure with HDF5's own account of the call that just failed.
[[noreturn]] void throw_library_failure();

template <class Result>
Result check(Result result) {
  if (result < 0) throw_library_failure();
  return result;
}

/// Keeps HDF5 from printing errors on this thread.
class QuietErrors {
 public:
  QuietErrors();
  QuietErrors(const QuietErrors&) = delete;
  QuietErrors& operator=(const QuietErrors&) = delete;
  ~QuietErrors();

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Keeps other threads out of HDF5, which may not be thread-safe, and keeps HDF5 from printing.
class LibraryLock {
 public:
  LibraryLock();

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  QuietErrors quiet_;
};

/// Runs `action` under the lock, and turns a Failure into an `Exception` that names the file.
template <class Exception, class Action>
auto guarded(const std::filesystem::path& path, Action action) {
  const LibraryLock lock;
  try {
    return action();
  } catch (const Failure& failure) {
    throw Exception(fmt::format("{}: {}", path.string(), failure.what()));
  }
}

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

using Shape = std::vector<hsize_t>;  // empty for a scalar

template <class T>
hid_t type_of() {
  if constexpr (std::is_same_v<T, double>) {
    return H5T_NATIVE_DOUBLE;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return H5T_NATIVE_INT64;
  } else {
    static_assert(std::is_same_v<T, std::int32_t>);
    return H5T_NATIVE_INT32;
  }
}

/// Creation properties of the given class that leave out timestamps.
Handle timeless(hid_t property_class);
Handle make_space(const Shape& shape);
/// The part of `dataset` with the size `count` that begins at `start`.
Handle select(hid_t dataset, const Shape& start, const Shape& count);

/// Refuses an output of loup that a crash has damaged.
Handle open_read_only(const std::filesystem::path& path);
Handle open(hid_t parent, const std::string& path);
Handle create_group(hid_t parent, const std::string& name);
void link(hid_t object, hid_t parent, const std::string& name);

bool exists(hid_t parent, const std::string& path);
bool has_attribute(hid_t object, const std::string& name);
bool is_group(hid_t object);
std::vector<std::string> children(hid_t group);
Shape shape_of(hid_t dataset);

}  // namespace loup::h5
