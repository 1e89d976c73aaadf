#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "parallel/ranks.hpp"

namespace loup {

/// A term whose "sum" is the largest of the values, or 0.
struct Largest {
  double value = 0;

  void operator+=(const Largest& other) { value = std::max(value, other.value); }
};

/// The sum of a sequence of which each rank holds a run, from place `first` on.
///
/// Terms are added in pairs, and those sums in pairs, by their places in the whole sequence. So the
/// rounding does not depend on who holds what, and a rank sends only its few largest subtrees.
/// A Sum is a plain value, or a vector of such, with +=.
template <class Sum>
Sum tree_sum(std::span<Sum> terms, std::uint64_t first) {
  struct Subtree {
    std::uint64_t first;
    std::uint64_t size;
    Sum sum;
  };
  std::vector<Subtree> stack;
  const auto push = [&](Subtree right) {
    for (; !stack.empty() && stack.back().size == right.size &&
           stack.back().first % (2 * right.size) == 0;
         stack.pop_back()) {
      stack.back().sum += right.sum;
      right = {stack.back().first, 2 * right.size, std::move(stack.back().sum)};
    }
    stack.push_back(std::move(right));
  };
  for (Sum& term : terms) push({first++, 1, std::move(term)});

  if (ranks::count() > 1) {
    Message message;
    for (const Subtree& subtree : std::exchange(stack, {})) {
      message.put(subtree.first);
      message.put(subtree.size);
      if constexpr (std::is_trivially_copyable_v<Sum>) {
        message.put(subtree.sum);
      } else {
        message.put_array(subtree.sum);
      }
    }
    for (message = ranks::gather(std::move(message)); message.has_more();) {
      Subtree subtree{message.take<std::uint64_t>(), message.take<std::uint64_t>(), {}};
      if constexpr (std::is_trivially_copyable_v<Sum>) {
        subtree.sum = message.take<Sum>();
      } else {
        message.take_array(subtree.sum);
      }
      push(std::move(subtree));
    }
  }
  Sum total{};
  for (const Subtree& subtree : stack) total += subtree.sum;
  return total;
}

}  // namespace loup
