#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "loup/results.hpp"

// What the parts of the module loup._core share. Only the package's own Python code calls it.

namespace loup::python {

namespace py = pybind11;

/// Numbers that Python can read, but not change, through the buffer protocol. pybind11's own array
/// types are not used, since before version 2.12 they can give wrong data under NumPy 2.
struct Buffer {
  std::shared_ptr<const void> owner;
  const void* data = nullptr;
  std::string format;
  py::ssize_t item_size = 0;
  std::vector<py::ssize_t> shape;
};

/// `Item` is a number, or a std::array of numbers, which becomes a row.
template <class Item>
Buffer to_buffer(std::vector<Item> items) {
  const auto owner = std::make_shared<const std::vector<Item>>(std::move(items));
  if constexpr (std::is_arithmetic_v<Item>) {
    return {owner,
            owner->data(),
            py::format_descriptor<Item>::format(),
            sizeof(Item),
            {std::ssize(*owner)}};
  } else {
    using Number = typename Item::value_type;
    return {owner,
            owner->data(),
            py::format_descriptor<Number>::format(),
            sizeof(Number),
            {std::ssize(*owner), std::tuple_size_v<Item>}};
  }
}

/// Text from a file or a message, which need not be valid UTF-8.
py::str to_text(const std::string& text);
py::tuple to_texts(const std::vector<std::string>& texts);

/// These give the arguments of the classes in loup/tables.py.
py::list to_python(const std::vector<results::Value>& values);
py::dict to_python(const results::Analysis& analysis);
py::list to_python(const std::vector<results::Analysis>& analyses);

void bind_live(py::module_& module);
void bind_results(py::module_& module);

}  // namespace loup::python
