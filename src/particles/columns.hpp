#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "particles/block.hpp"

namespace loup {

/// The registered columns: values that each particle has beside those of Particle. A block holds
/// one array for each. While a particle changes blocks, its values travel with it as one row.
class ColumnTable {
 public:
  /// Returns the number of a new column, whose values have so many bytes.
  std::size_t add(std::size_t bytes);
  void remove(std::size_t column);

  /// It is 0 without columns. Rows keep what follows them in a message aligned.
  [[nodiscard]] std::size_t row_bytes() const { return row_bytes_; }

  /// Adds the row of particle `k` to `rows`.
  void append_row(const Block& block, std::size_t k, std::vector<std::byte>& rows) const;

  /// Gives particle k of the block, which has its new size, the row number `order[k]`.
  void fill(Block& block, std::span<const std::byte> rows,
            std::span<const std::uint32_t> order) const;

 private:
  void measure_row();

  std::vector<std::size_t> widths_;  // in bytes; 0 for a number that is free
  std::size_t row_bytes_ = 0;
};

}  // namespace loup
