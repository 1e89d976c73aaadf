#pragma once

#include <string>
#include <vector>

#include "io/h5md/hdf5.hpp"

namespace loup::h5 {

/// HDF5 has two places for a value that is written once and read whole.
enum class Place { dataset, attribute };

void write_value(Place place, hid_t parent, const std::string& name, hid_t type, const Shape& shape,
                 const void* data);

template <class T>
void write_number(Place place, hid_t parent, const std::string& name, T number) {
  write_value(place, parent, name, type_of<T>(), {}, &number);
}

template <class T>
void write_numbers(Place place, hid_t parent, const std::string& name, const std::vector<T>& list) {
  write_value(place, parent, name, type_of<T>(), {list.size()}, list.data());
}

/// Texts are written with a fixed length, as H5MD asks.
void write_text(Place place, hid_t parent, const std::string& name, const std::string& text);
void write_texts(Place place, hid_t parent, const std::string& name,
                 const std::vector<std::string>& texts);

/// A dataset or an attribute to be read whole.
class Value {
 public:
  Value(Place place, hid_t parent, const std::string& name);

  [[nodiscard]] bool is_one_text() const;

  template <class T>
  [[nodiscard]] std::vector<T> numbers() const {
    std::vector<T> list(count(sizeof(T)));
    if (!list.empty()) read(type_of<T>(), list.data());
    return list;
  }

  template <class T>
  [[nodiscard]] T number() const {
    return only(numbers<T>());
  }

  /// Accepts fixed and variable lengths.
  [[nodiscard]] std::vector<std::string> texts() const;
  [[nodiscard]] std::string text() const { return only(texts()); }

 private:
  /// The number of items, after a check that they fit in memory.
  [[nodiscard]] std::size_t count(std::size_t item_bytes) const;
  void read(hid_t type, void* data) const;

  template <class T>
  [[nodiscard]] T only(const std::vector<T>& list) const {
    if (list.size() != 1) throw Failure(fmt::format("{} must be a single value", name_));
    return list.front();
  }

  Place place_;
  std::string name_;
  Handle object_;
  Handle type_;
  Handle space_;
};

}  // namespace loup::h5
