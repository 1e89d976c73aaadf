#pragma once

#include <filesystem>

#include "io/h5md/hdf5.hpp"
#include "io/h5md/ordered_store.hpp"

namespace loup::h5 {

/// An HDF5 file whose I/O goes through an OrderedStore, by way of a virtual file driver.
/// It changes only in commit(). Close everything in it before it is destroyed.
class SafeFile {
 public:
  SafeFile(const std::filesystem::path& path, OrderedStore::Mode mode);
  ~SafeFile();

  operator hid_t() const { return file_; }
  OrderedStore& store() { return store_; }

  void commit();

 private:
  OrderedStore store_;
  Handle driver_;
  Handle file_;
};

}  // namespace loup::h5
