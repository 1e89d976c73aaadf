#include "io/h5md/hdf5.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "io/h5md/recovery.hpp"
#include "io/h5md/unshared_file.hpp"

namespace loup::h5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace

void throw_library_failure() {
  std::string cause;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw Failure(fmt::format("HDF5 reports: {}", cause));
}

LibraryLock::LibraryLock() : lock_(library_mutex()) {}

QuietErrors::QuietErrors() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

QuietErrors::~QuietErrors() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

Handle::~Handle() {
  if (id_ < 0) return;
#ifdef H5_HAVE_THREADSAFE
  // Python's garbage collector may close a file in the middle of a call of h5py, which holds HDF5's
  // own lock. A thread that holds ours may be waiting for that one, so this must not wait for ours.
  const QuietErrors quiet;
#else
  const LibraryLock lock;
#endif
  H5Idec_ref(id_);
}

Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle make_space(const Shape& shape) {
  if (shape.empty()) return Handle(H5Screate(H5S_SCALAR));
  return Handle(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Handle select(hid_t dataset, const Shape& start, const Shape& count) {
  Handle space(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return space;
}

Handle open_read_only(const std::filesystem::path& path) {
  if (!std::ifstream(path)) throw Failure("cannot open: " + std::generic_category().message(errno));
  // Such a file may well open, and give zeros for the frames that did not reach the disk.
  if (is_damaged_by_crash(path)) {
    throw Failure(
        "a crash of the machine has damaged it; repeat its `loup run` with --resume, which "
        "repairs it");
  }
  return open_unshared(path);
}

Handle open(hid_t parent, const std::string& path) {
  if (!exists(parent, path)) throw Failure(fmt::format("{} is missing", path));
  return Handle(H5Oopen(parent, path.c_str(), H5P_DEFAULT));
}

Handle create_group(hid_t parent, const std::string& name) {
  return Handle(
      H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, timeless(H5P_GROUP_CREATE), H5P_DEFAULT));
}

void link(hid_t object, hid_t parent, const std::string& name) {
  check(H5Olink(object, parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

bool exists(hid_t parent, const std::string& path) {
  // H5Lexists fails, instead of saying no, if a group on the way is missing.
  const std::size_t slash = path.rfind('/');
  if (slash != std::string::npos && slash > 0 && !exists(parent, path.substr(0, slash))) {
    return false;
  }
  return check(H5Lexists(parent, path.c_str(), H5P_DEFAULT)) > 0;
}

bool has_attribute(hid_t object, const std::string& name) {
  return check(H5Aexists(object, name.c_str())) > 0;
}

bool is_group(hid_t object) { return H5Iget_type(object) == H5I_GROUP; }

std::vector<std::string> children(hid_t group) {
  std::vector<std::string> names;
  const auto collect = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  return names;
}

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Shape shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

}  // namespace loup::h5
