#pragma once

#include <cstddef>
#include <numeric>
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

  /// Replaces them with `count` lists. `for_each(visit)` calls `visit(list, item)` for all items,
  /// and is asked twice. Each list keeps the order in which its items come.
  template <class ForEach>
  void fill(std::size_t count, const ForEach& for_each) {
    first.assign(count + 2, 0);
    for_each([&](std::size_t list, const T& /*item*/) { ++first[list + 2]; });
    std::partial_sum(first.begin(), first.end(), first.begin());
    items.resize(first.back());
    for_each([&](std::size_t list, const T& item) { items[first[list + 1]++] = item; });
    first.pop_back();
  }
};

}  // namespace loup
