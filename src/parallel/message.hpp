#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>
#include <type_traits>
#include <vector>

namespace loup {

/// Bytes for another rank. Values come out in the order in which they went in.
class Message {
 public:
  template <class T>
  void put(const T& value) {
    put_values(&value, 1);
  }
  template <class T>
  T take() {
    T value;
    take_values(&value, 1);
    return value;
  }

  /// Appends an array and its size. It may be a vector, a string, a span or a Buffer.
  template <class Array>
  void put_array(const Array& array) {
    put<std::uint64_t>(std::size(array));
    put_values(std::data(array), std::size(array));
  }
  template <class Array>
  void take_array(Array& array) {
    const auto size = take<std::uint64_t>();
    if constexpr (requires { array.reset(size); }) {
      array.reset(size);
    } else {
      array.resize(size);
    }
    take_values(array.data(), size);
  }

  /// Like take_array, but gives a view into the message. The values before the array must have left
  /// it aligned for T.
  template <class T>
  std::span<const T> view_array() {
    const auto size = take<std::uint64_t>();
    const auto* values = reinterpret_cast<const T*>(bytes.data() + taken_);
    taken_ += size * sizeof(T);
    return {values, size};
  }

  /// Appends the values, but not their count.
  template <class T>
  void put_values(const T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    const auto* first = reinterpret_cast<const char*>(values);
    bytes.insert(bytes.end(), first, first + count * sizeof(T));
  }
  template <class T>
  void take_values(T* values, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (count > 0)
      std::memcpy(static_cast<void*>(values), bytes.data() + taken_, count * sizeof(T));
    taken_ += count * sizeof(T);
  }

  /// Adds padding, so that what follows can be viewed. The reader calls skip_padding() there.
  void align(std::size_t alignment) { bytes.resize(bytes.size() + -bytes.size() % alignment); }
  void skip_padding(std::size_t alignment) { taken_ += -taken_ % alignment; }

  [[nodiscard]] bool has_more() const { return taken_ < bytes.size(); }

  std::vector<char> bytes;

 private:
  std::size_t taken_ = 0;
};

}  // namespace loup
