#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "particles/block.hpp"

namespace loup {

/// The registered columns: what each particle has beside the values of Particle. A block holds one
/// Column for each. While a particle changes blocks, all its values travel with it as one row.
class ColumnTable {
 public:
  struct Entry {
    std::size_t item_bytes = 0;  // 0 for a number that is free
    bool has_lists = false;      // each particle has any number of items, and not just one

    // These two are for a column that is a copy of values that never change; see carry().
    std::weak_ptr<const void> owner;  // the column is dropped once this is gone
    std::function<void(std::size_t number)> fill;
  };

  /// Where the particles of a block come from in a sort: first those that stay, then the rest.
  struct Sources {
    std::vector<std::uint32_t> stayers;  // their old places in the block
    std::vector<const std::byte*> rows;

    // One thread's work space.
    std::vector<std::span<const std::byte>> pieces;
    Buffer<std::byte> values;
  };

  /// Returns the number of the new column.
  std::size_t add(Entry entry);
  void remove(std::size_t number);
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// The number of the column that belongs to `owner`, if there is one.
  template <class T>
  [[nodiscard]] std::optional<std::size_t> find(const std::shared_ptr<T>& owner) const {
    for (std::size_t number = 0; number < entries_.size(); ++number) {
      const std::weak_ptr<const void>& other = entries_[number].owner;
      if (!other.owner_before(owner) && !owner.owner_before(other)) return number;
    }
    return {};
  }

  /// Adds the row of particle `k` to `rows`.
  void append_row(const Block& block, std::size_t k, std::vector<std::byte>& rows) const;
  /// Where the row after this one begins.
  [[nodiscard]] const std::byte* skip_row(const std::byte* row) const;

  /// Gives particle k of the block, which has its new size, the values of source number `order[k]`.
  void rearrange(Block& block, Sources& sources, std::span<const std::uint32_t> order) const;

 private:
  std::vector<Entry> entries_;  // the last is never free
};

}  // namespace loup
