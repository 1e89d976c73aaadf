#include "io/h5md/rows.hpp"

#include <fmt/ranges.h>

namespace loup::h5 {

Rows::Rows(hid_t parent, const std::string& path) : path_(path), dataset_(open(parent, path)) {
  is_static_ = !is_group(dataset_);
  if (!is_static_) dataset_ = open(parent, path + "/value");
  row_shape_ = shape_of(dataset_);
  if (is_static_) return;
  if (row_shape_.empty()) throw Failure(fmt::format("{}/value has no axis for the frames", path));
  size_ = row_shape_.front();
  row_shape_.erase(row_shape_.begin());
}

void Rows::require_shape(const Shape& shape) const {
  if (row_shape_ == shape) return;
  throw Failure(fmt::format("{} has the shape [{}] where [{}] is expected", path_,
                            fmt::join(row_shape_, ", "), fmt::join(shape, ", ")));
}

void Rows::read(hsize_t index, hid_t type, void* row) const {
  if (is_static_) {
    check(H5Dread(dataset_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, row));
    return;
  }
  if (index >= size_) throw Failure(fmt::format("{} has no frame {}", path_, index));
  Shape count{1};
  count.insert(count.end(), row_shape_.begin(), row_shape_.end());
  Shape start(count.size());
  start[0] = index;
  check(
      H5Dread(dataset_, type, make_space(count), select(dataset_, start, count), H5P_DEFAULT, row));
}

void Rows::read_part(hsize_t index, hsize_t first, hsize_t count, hid_t type, void* items) const {
  if (index >= size_) throw Failure(fmt::format("{} has no frame {}", path_, index));
  if (count == 0) return;
  Shape counts = row_shape_;
  Shape start(counts.size());
  counts[0] = count;
  start[0] = first;
  if (!is_static_) {
    counts.insert(counts.begin(), 1);
    start.insert(start.begin(), index);
  }
  check(H5Dread(dataset_, type, make_space(counts), select(dataset_, start, counts), H5P_DEFAULT,
                items));
}

}  // namespace loup::h5
