#pragma once

#include <cstdint>
#include <limits>

#include "io/h5md/hdf5.hpp"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

namespace loup::h5 {

/// A file driver that has no functions yet. HDF5 leaves the numbers from 256 to 511 for drivers
/// that are not registered with its makers.
inline H5FD_class_t blank_driver(const char* name, [[maybe_unused]] int number) {
  H5FD_class_t driver{};
#if H5_VERSION_GE(1, 13, 2)
  driver.version = H5FD_CLASS_VERSION;
  driver.value = number;
#endif
  driver.name = name;
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_WEAK;
  return driver;
}

}  // namespace loup::h5
