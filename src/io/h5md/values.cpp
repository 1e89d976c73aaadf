#include "io/h5md/values.hpp"

#include <algorithm>
#include <cstring>

#include "core/machine.hpp"

namespace loup::h5 {
namespace {

void write_padded(Place place, hid_t parent, const std::string& name, const Shape& shape,
                  const std::vector<std::string>& texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string padded(width * texts.size(), '\0');
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i].copy(&padded[i * width], width);

  const Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, width));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  // Readers in C cannot convert between character sets, so plain text stays ASCII.
  if (std::ranges::any_of(padded, [](unsigned char byte) { return byte > 127; })) {
    check(H5Tset_cset(type, H5T_CSET_UTF8));
  }
  write_value(place, parent, name, type, shape, padded.data());
}

}  // namespace

void write_value(Place place, hid_t parent, const std::string& name, hid_t type, const Shape& shape,
                 const void* data) {
  const Handle space = make_space(shape);
  if (place == Place::attribute) {
    const Handle attribute(H5Acreate2(parent, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, data));
  } else {
    const Handle dataset(H5Dcreate2(parent, name.c_str(), type, space, H5P_DEFAULT,
                                    timeless(H5P_DATASET_CREATE), H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(space) == 0) return;
    check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  }
}

void write_text(Place place, hid_t parent, const std::string& name, const std::string& text) {
  write_padded(place, parent, name, {}, {text});
}

void write_texts(Place place, hid_t parent, const std::string& name,
                 const std::vector<std::string>& texts) {
  write_padded(place, parent, name, {texts.size()}, texts);
}

Value::Value(Place place, hid_t parent, const std::string& name) : place_(place), name_(name) {
  if (place == Place::attribute) {
    if (!has_attribute(parent, name)) throw Failure(fmt::format("attribute {} is missing", name));
    object_ = Handle(H5Aopen(parent, name.c_str(), H5P_DEFAULT));
    type_ = Handle(H5Aget_type(object_));
    space_ = Handle(H5Aget_space(object_));
  } else {
    object_ = open(parent, name);
    type_ = Handle(H5Dget_type(object_));
    space_ = Handle(H5Dget_space(object_));
  }
}

bool Value::is_one_text() const {
  return H5Tget_class(type_) == H5T_STRING && H5Sget_simple_extent_type(space_) == H5S_SCALAR;
}

std::vector<std::string> Value::texts() const {
  if (H5Tget_class(type_) != H5T_STRING) throw Failure(fmt::format("{} must be text", name_));
  const std::size_t width = H5Tget_size(type_);
  std::vector<std::string> list(count(width + sizeof(std::string)));
  if (list.empty()) return list;
  if (check(H5Tis_variable_str(type_)) > 0) {
    std::vector<char*> pointers(list.size());
    read(type_, pointers.data());
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (pointers[i] != nullptr) list[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
  } else {
    std::string padded(width * list.size(), '\0');
    read(type_, padded.data());
    for (std::size_t i = 0; i < list.size(); ++i) {
      list[i].assign(&padded[i * width], strnlen(&padded[i * width], width));
    }
  }
  return list;
}

std::size_t Value::count(std::size_t item_bytes) const {
  const auto items = static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(space_)));
  const double bytes = static_cast<double>(items) * static_cast<double>(item_bytes);
  // Asking for the limit reads several files, which small values are not worth.
  if (bytes > 1e7 && bytes > usable_memory()) {
    throw Failure(fmt::format("{} needs {} of memory", name_, format_bytes(bytes)));
  }
  return items;
}

void Value::read(hid_t type, void* data) const {
  check(place_ == Place::attribute ? H5Aread(object_, type, data)
                                   : H5Dread(object_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
}

}  // namespace loup::h5
