#pragma once

#include <algorithm>
#include <string>

#include "io/h5md/hdf5.hpp"

namespace loup::h5 {

/// A dataset that grows by rows, along its first axis. Its second axis counts a row's items.
class Series {
 public:
  /// Makes an empty dataset that no group links to yet.
  static Handle create(hid_t file, hid_t type, const Shape& row, int deflate_level);

  explicit Series(Handle dataset);

  /// `row` has the dataset's own type. Small rows wait in memory until flush().
  void append(const void* row);

  /// Appends a row without holding all of it: `slice(first, count)` points to those items.
  template <class Slice>
  void append_in_slices(Slice slice) {
    for (hsize_t first = 0; first < shape_[1]; first += chunk_[1]) {
      const hsize_t count = std::min(chunk_[1], shape_[1] - first);
      append_slice(first, count, slice(first, count));
    }
  }

  void flush();
  void resize(hsize_t rows);

  [[nodiscard]] hsize_t written_rows() const { return shape_[0]; }

 private:
  void append_slice(hsize_t first, hsize_t count, const void* items);
  void write(const Shape& start, const Shape& count, const void* data);

  Handle dataset_;
  Handle type_;
  Handle transfer_;
  Shape shape_;
  Shape chunk_;
  std::size_t row_bytes_;
  std::string waiting_;
};

}  // namespace loup::h5
