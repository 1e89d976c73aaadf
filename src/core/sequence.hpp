#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "core/state.hpp"

namespace loup {

/// One whole number for each particle. Numbers in equal steps, such as the ids and the one type of
/// a lattice, take no memory, so that every rank can know them for any number of particles.
template <class T>
class Sequence {
 public:
  /// It reads only.
  struct Iterator {
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = T;

    const Sequence* sequence = nullptr;
    std::ptrdiff_t place = 0;

    T operator*() const { return (*sequence)[place]; }
    T operator[](std::ptrdiff_t ahead) const { return (*sequence)[place + ahead]; }
    Iterator& operator+=(std::ptrdiff_t ahead) { return *this = *this + ahead; }
    Iterator& operator-=(std::ptrdiff_t back) { return *this += -back; }
    Iterator& operator++() { return *this += 1; }
    Iterator& operator--() { return *this -= 1; }
    Iterator operator++(int) { return std::exchange(*this, *this + 1); }
    Iterator operator--(int) { return std::exchange(*this, *this - 1); }
    Iterator operator+(std::ptrdiff_t ahead) const { return {sequence, place + ahead}; }
    Iterator operator-(std::ptrdiff_t back) const { return *this + -back; }
    friend Iterator operator+(std::ptrdiff_t ahead, const Iterator& from) { return from + ahead; }
    std::ptrdiff_t operator-(const Iterator& other) const { return place - other.place; }
    auto operator<=>(const Iterator&) const = default;
  };
  using value_type = T;
  using const_iterator = Iterator;

  Sequence() = default;
  Sequence(std::vector<T> values) : listed_(std::move(values)) {}
  Sequence(std::initializer_list<T> values) : listed_(values) {}
  static Sequence in_steps(std::size_t count, T first, T step) {
    Sequence sequence;
    sequence.steps_ = {count, first, step};
    return sequence;
  }

  [[nodiscard]] std::size_t size() const { return steps_.count + listed_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  T operator[](std::size_t place) const {
    return steps_.count > 0 ? steps_.first + steps_.step * static_cast<T>(place) : listed_[place];
  }
  /// Writes the number at each of `places` to `found`.
  void look_up(std::span<const std::int64_t> places, T* __restrict found) const {
    if (steps_.count > 0 && steps_.step == 1) {  // the usual ids, for which this loop vectorises
      for (const std::int64_t place : places) *found++ = steps_.first + static_cast<T>(place);
    } else {
      for (const std::int64_t place : places) *found++ = (*this)[place];
    }
  }
  [[nodiscard]] T back() const { return (*this)[size() - 1]; }
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, static_cast<std::ptrdiff_t>(size())}; }
  bool operator==(const Sequence& other) const {
    return (steps_.count > 0 && steps_ == other.steps_) ||
           std::equal(begin(), end(), other.begin(), other.end());
  }

  /// A copy of the numbers, from `first` on and at most `count`.
  [[nodiscard]] std::vector<T> copy(std::size_t first = 0, std::size_t count = -1) const {
    const Iterator from = begin() + static_cast<std::ptrdiff_t>(first);
    return {from, from + static_cast<std::ptrdiff_t>(std::min(count, size() - first))};
  }

  /// Stores every number, also if they are in equal steps, and gives them for changing.
  std::vector<T>& edit() {
    if (steps_.count > 0) *this = copy();
    return listed_;
  }
  void push_back(T value) { edit().push_back(value); }

  /// Frees the stored numbers if they are in equal steps.
  void compact() {
    if (listed_.size() < 2) return;
    const T step = listed_[1] - listed_[0];
    if (std::adjacent_find(listed_.begin(), listed_.end(),
                           [&](T a, T b) { return b - a != step; }) != listed_.end())
      return;
    *this = in_steps(listed_.size(), listed_[0], step);
  }

  void state(Archive& archive) {
    archive.value("count", steps_.count);
    archive.value("first", steps_.first);
    archive.value("step", steps_.step);
    archive.array("listed", listed_);
  }

 private:
  struct Steps {
    std::size_t count = 0;
    T first = 0;
    T step = 0;

    bool operator==(const Steps&) const = default;
  };

  Steps steps_;
  std::vector<T> listed_;  // empty if there are steps
};

}  // namespace loup
