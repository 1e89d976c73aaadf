#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/buffer.hpp"

namespace loup {

/// Saves or loads named values. One function describes both directions, so they cannot disagree.
/// Values are copied as bytes: their layout is part of the checkpoint format.
class Archive {
 public:
  virtual ~Archive() = default;
  [[nodiscard]] virtual bool loading() const = 0;

  template <class T>
  void value(std::string_view name, T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    label(name);
    bytes(&value, sizeof value);
  }

  /// For a string, a vector or a Buffer.
  template <class Array>
  void array(std::string_view name, Array& array) {
    static_assert(std::is_trivially_copyable_v<std::remove_reference_t<decltype(array[0])>>);
    std::uint64_t size = array.size();
    value(name, size);
    if (loading()) {
      if constexpr (requires { array.reset(size); }) {
        array.reset(size);
      } else {
        array.resize(size);
      }
    }
    bytes(array.data(), size * sizeof array[0]);
  }

  /// Saves or loads raw bytes, with no name or size stored beside them.
  virtual void bytes(void* data, std::size_t size) = 0;

  /// For what is spread over ranks. When saving, all that `own_part` archives on each rank is
  /// joined in their order. When loading, each rank sees all of that, and skips what is not its
  /// own.
  virtual void in_order_of_ranks(const std::function<void()>& own_part) { own_part(); }
  virtual void skip(std::size_t size) {
    for (std::array<char, 1 << 16> ignored; size > 0; size -= std::min(size, ignored.size()))
      bytes(ignored.data(), std::min(size, ignored.size()));
  }

  /// Begins a part that earlier releases did not have. It is saved only if `is_needed`, so a file
  /// without it stays as it was. Returns whether the part is there. Only a checkpoint's own archive
  /// can tell that, because one in memory has no names.
  virtual bool optional_part(std::string_view name, bool is_needed) {
    if (is_needed) label(name);
    return is_needed;
  }

  /// For an archive in memory, a value that earlier releases did not save goes last. It is skipped
  /// if this holds.
  [[nodiscard]] virtual bool has_ended() const { return false; }

  /// Saves the name of the value that follows, or checks it.
  virtual void label(std::string_view name) = 0;
};

class Stateful;

/// The parts of one run that have state. A checkpoint holds them all, in this order.
using StateRegistry = std::vector<Stateful*>;

/// Base of every part whose state outlives a step. It cannot be built without joining the
/// registry and saying what its state is, so no part can be left out of a checkpoint.
class Stateful {
 public:
  Stateful(StateRegistry& registry, std::string name)
      : registry_(registry), name_(std::move(name)) {
    registry_.push_back(this);
  }
  Stateful(const Stateful&) = delete;
  Stateful& operator=(const Stateful&) = delete;
  virtual ~Stateful() { std::erase(registry_, this); }

  [[nodiscard]] const std::string& state_name() const { return name_; }
  virtual void state(Archive& archive) = 0;

 private:
  StateRegistry& registry_;
  std::string name_;
};

}  // namespace loup
