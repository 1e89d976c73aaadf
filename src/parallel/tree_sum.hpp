#pragma once

#include <algorithm>
#include <bit>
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

/// Many numbers that are added as one.
struct SumVector : std::vector<double> {
  using vector::vector;

  SumVector& operator+=(const SumVector& other) {
    resize(std::max(size(), other.size()));
    other.add_to(*this);
    return *this;
  }
  void add_to(std::span<double> sums) const {
    for (std::size_t k = 0; k < size(); ++k) sums[k] += (*this)[k];
  }
};

/// The sum of a sequence of which each rank holds a run.
///
/// Terms are added in pairs, and those sums in pairs, by their places in the whole sequence. So the
/// rounding does not depend on who holds what, and a rank keeps and sends only its few largest
/// subtrees. A Sum is a plain value, or a vector of such, with +=.
template <class Sum>
class TreeSum {
 public:
  /// The places must rise one by one.
  void add(std::uint64_t place, Sum term) { push({place, 1, std::move(term)}); }

  /// Takes over the terms of a run that follows this one.
  void append(TreeSum later) {
    for (Subtree& subtree : later.stack_) push(std::move(subtree));
  }

  /// Collective.
  Sum total() && {
    if (ranks::count() > 1) add_other_ranks();
    Sum all{};
    for (const Subtree& subtree : stack_) all += subtree.sum;
    return all;
  }

 private:
  struct Subtree {
    std::uint64_t first;
    std::uint64_t size;
    Sum sum;
  };

  void push(Subtree right) {
    for (; !stack_.empty() && stack_.back().size == right.size &&
           stack_.back().first % (2 * right.size) == 0;
         stack_.pop_back()) {
      stack_.back().sum += right.sum;
      right = {stack_.back().first, 2 * right.size, std::move(stack_.back().sum)};
    }
    stack_.push_back(std::move(right));
  }

  void add_other_ranks() {
    Message message;
    for (const Subtree& subtree : std::exchange(stack_, {})) {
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

  std::vector<Subtree> stack_;
};

/// The TreeSum of this rank's `terms`, the first of which has the place `first`. Collective.
template <class Sum>
Sum tree_sum(std::span<Sum> terms, std::uint64_t first) {
  if (ranks::count() == 1) {  // the same tree, in place, since a step may wait for it
    Sum all{};
    for (std::size_t size = std::bit_floor(terms.size()); size > 0; size /= 2) {
      if (size > terms.size()) continue;
      for (std::size_t apart = 1; apart < size; apart *= 2) {
        for (std::size_t n = 0; n < size; n += 2 * apart) terms[n] += terms[n + apart];
      }
      all += terms[0];
      terms = terms.subspan(size);
    }
    return all;
  }
  TreeSum<Sum> tree;
  for (Sum& term : terms) tree.add(first++, std::move(term));
  return std::move(tree).total();
}

}  // namespace loup
