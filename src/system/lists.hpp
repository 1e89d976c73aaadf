#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace loup {

/// Many short lists, one after another in one array.
template <class T>
struct Lists {
  std::vector<std::size_t> first{0};  // where each list begins, and then the number of all items
  std::vector<T> items;

  [[nodiscard]] std::size_t size() const { return first.size() - 1; }
  std::span<const T> operator[](std::size_t list) const {
    return {items.data() + first[list], items.data() + first[list + 1]};
  }
  void push_back(std::span<const T> list) {
    items.insert(items.end(), list.begin(), list.end());
    first.push_back(items.size());
  }
};

}  // namespace loup
