#include "particles/columns.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace loup {

std::size_t ColumnTable::add(std::size_t bytes) {
  const std::size_t column = std::ranges::find(widths_, 0) - widths_.begin();
  widths_.resize(std::max(widths_.size(), column + 1));
  widths_[column] = bytes;
  measure_row();
  return column;
}

void ColumnTable::remove(std::size_t column) {
  widths_[column] = 0;
  measure_row();
}

void ColumnTable::measure_row() {
  const std::size_t bytes = std::accumulate(widths_.begin(), widths_.end(), std::size_t{0});
  row_bytes_ = divide_up(bytes, alignof(Particle)) * alignof(Particle);
}

void ColumnTable::append_row(const Block& block, std::size_t k,
                             std::vector<std::byte>& rows) const {
  if (row_bytes_ == 0) return;
  std::size_t at = rows.size();
  rows.resize(at + row_bytes_);
  for (std::size_t column = 0; column < widths_.size(); at += widths_[column++]) {
    const std::size_t width = widths_[column];
    if (width > 0) std::memcpy(&rows[at], &block.columns[column][k * width], width);
  }
}

void ColumnTable::fill(Block& block, std::span<const std::byte> rows,
                       std::span<const std::uint32_t> order) const {
  block.columns.resize(widths_.size());
  std::size_t offset = 0;
  for (std::size_t column = 0; column < widths_.size(); offset += widths_[column++]) {
    const std::size_t width = widths_[column];
    if (width == 0) continue;
    Buffer<std::byte>& values = block.columns[column];
    values.reset(block.size() * width);
    for (std::size_t k = 0; k < block.size(); ++k)
      std::memcpy(&values[k * width], &rows[order[k] * row_bytes_ + offset], width);
  }
}

}  // namespace loup
