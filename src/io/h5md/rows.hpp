#pragma once

#include <string>
#include <vector>

#include "io/h5md/hdf5.hpp"

namespace loup::h5 {

/// Reads the rows of an H5MD element. A group with a `value` has one row for each of its steps;
/// a plain dataset is a single row that holds at every step.
class Rows {
 public:
  Rows(hid_t parent, const std::string& path);

  [[nodiscard]] bool is_static() const { return is_static_; }
  [[nodiscard]] hsize_t size() const { return size_; }
  [[nodiscard]] const Shape& row_shape() const { return row_shape_; }
  [[nodiscard]] hid_t dataset() const { return dataset_; }

  /// Throws unless the rows have this shape.
  void require_shape(const Shape& shape) const;

  /// Converts one row to `type`.
  void read(hsize_t index, hid_t type, void* row) const;

  /// Likewise for `count` of its items, from `first` on.
  void read_part(hsize_t index, hsize_t first, hsize_t count, hid_t type, void* items) const;

  template <class T>
  [[nodiscard]] std::vector<T> row(hsize_t index) const {
    std::size_t count = 1;
    for (const hsize_t extent : row_shape_) count *= extent;
    std::vector<T> values(count);
    read(index, type_of<T>(), values.data());
    return values;
  }

 private:
  std::string path_;
  Handle dataset_;
  bool is_static_ = true;
  hsize_t size_ = 1;
  Shape row_shape_;
};

}  // namespace loup::h5
