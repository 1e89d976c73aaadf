#pragma once

#include <array>
#include <string>
#include <vector>

#include "io/h5md/hdf5.hpp"

// Datasets that have a row for each particle or bond, and so are never held whole.

namespace loup::h5 {

/// Writes a dataset of a known number of rows, one row after another.
template <class T, std::size_t kColumns = 1>
class ListWriter {
 public:
  ListWriter(hid_t parent, const std::string& name, std::size_t rows)
      : dataset_(H5Dcreate2(parent, name.c_str(), type_of<T>(), make_space(shape(rows)),
                            H5P_DEFAULT, timeless(H5P_DATASET_CREATE), H5P_DEFAULT)),
        rows_(rows) {}

  void add(const std::array<T, kColumns>& row) {
    waiting_.push_back(row);
    if (waiting_.size() < kRowsAtOnce && written_ + waiting_.size() < rows_) return;
    Shape offset = shape(written_);
    offset.back() = kColumns > 1 ? 0 : offset.back();
    const Shape part = shape(waiting_.size());
    check(H5Dwrite(dataset_, type_of<T>(), make_space(part), select(dataset_, offset, part),
                   H5P_DEFAULT, waiting_.data()));
    written_ += waiting_.size();
    waiting_.clear();
  }

 private:
  static constexpr std::size_t kRowsAtOnce = 8192;

  static Shape shape(std::size_t rows) {
    return kColumns > 1 ? Shape{rows, kColumns} : Shape{rows};
  }

  Handle dataset_;
  std::size_t rows_;
  std::size_t written_ = 0;
  std::vector<std::array<T, kColumns>> waiting_;
};

/// Reads some rows of such a dataset.
template <class T>
std::vector<T> read_list_part(hid_t file, const std::string& path, std::size_t first,
                              std::size_t rows, std::size_t columns = 1) {
  std::vector<T> values(rows * columns);
  if (values.empty()) return values;
  const Handle dataset = open(file, path);
  const Shape offset = columns > 1 ? Shape{first, 0} : Shape{first};
  const Shape part = columns > 1 ? Shape{rows, columns} : Shape{rows};
  check(H5Dread(dataset, type_of<T>(), make_space(part), select(dataset, offset, part), H5P_DEFAULT,
                values.data()));
  return values;
}

}  // namespace loup::h5
