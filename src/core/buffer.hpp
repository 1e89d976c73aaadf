#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace loup {

/// An array for data that is rewritten as a whole. Unlike a vector it does not clear or copy when
/// it grows, grows by little, and has spare room behind its end, so SIMD loops need no remainder.
template <class T, std::size_t kAlignment = alignof(std::max_align_t)>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  /// Elements that may be read or written past size(): at least one vector's worth.
  static constexpr std::size_t kSpare = std::max<std::size_t>(8, 64 / sizeof(T));

  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, 0);
    return *this;
  }

  /// Sets the size. If that rises, the contents are unspecified afterwards.
  void reset(std::size_t size) {
    if (!data_ || size > capacity_) {
      data_.reset();
      capacity_ = size + size / 32;
      const std::size_t bytes = (capacity_ + kSpare) * sizeof(T);
      data_.reset(static_cast<T*>(::operator new(bytes, std::align_val_t(kAlignment))));
    }
    size_ = size;
    std::fill_n(end(), kSpare, T{});
  }

  /// Makes room for at least `size` elements and keeps those that are there.
  void grow(std::size_t size) {
    if (data_ && size <= size_) return;
    Buffer larger;
    larger.reset(size + size / 2);
    std::copy(begin(), end(), larger.begin());
    *this = std::move(larger);
  }

  void assign(std::span<const T> values) {
    reset(values.size());
    std::copy(values.begin(), values.end(), begin());
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  T& operator[](std::size_t k) { return data()[k]; }
  const T& operator[](std::size_t k) const { return data()[k]; }

 private:
  struct Release {
    void operator()(T* data) const { ::operator delete(data, std::align_val_t(kAlignment)); }
  };
  std::unique_ptr<T, Release> data_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// For a thread's work space, which aligned loads may read.
template <class T>
using AlignedBuffer = Buffer<T, 64>;

/// Makes room for at least `size` elements. If it has to grow, all of them become zero.
template <class T, std::size_t kAlignment>
void grow_with_zeros(Buffer<T, kAlignment>& buffer, std::size_t size) {
  if (buffer.size() >= size) return;
  buffer.reset(size);
  std::fill(buffer.begin(), buffer.end(), T{});
}

constexpr std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

}  // namespace loup
