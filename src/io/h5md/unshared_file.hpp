#pragma once

#include <filesystem>

#include "io/h5md/hdf5.hpp"

namespace loup::h5 {

/// Opens a file for reading, without a lock and with a cache of its own.
///
/// With its usual driver, HDF5 gives all who open a file in one process the same cache. A second
/// reader then misses what a run has added since the first came, and one that wants other locking
/// than the first, as h5py does, is refused.
Handle open_unshared(const std::filesystem::path& path);

/// Whether `path` still names this file, which open_unshared() has opened.
bool is_at(hid_t file, const std::filesystem::path& path);

}  // namespace loup::h5
