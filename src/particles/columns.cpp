#include "particles/columns.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

// A row holds the values of each column in turn. Those of a list follow the number of their bytes.

namespace loup {
namespace {

using Bytes = std::span<const std::byte>;

Bytes values_in(const Column& column, const ColumnTable::Entry& entry, std::size_t k) {
  const std::size_t first = entry.has_lists ? column.first[k] : k;
  const std::size_t end = entry.has_lists ? column.first[k + 1] : k + 1;
  return {column.values.data() + first * entry.item_bytes, (end - first) * entry.item_bytes};
}

/// Takes the values of one column from the front of a row.
Bytes take_from(const std::byte*& row, const ColumnTable::Entry& entry) {
  auto bytes = static_cast<std::uint32_t>(entry.item_bytes);
  if (entry.has_lists) std::memcpy(&bytes, std::exchange(row, row + sizeof bytes), sizeof bytes);
  return {std::exchange(row, row + bytes), bytes};
}

}  // namespace

std::size_t ColumnTable::add(Entry entry) {
  const std::size_t number = std::ranges::find(entries_, 0, &Entry::item_bytes) - entries_.begin();
  entries_.resize(std::max(entries_.size(), number + 1));
  entries_[number] = std::move(entry);
  return number;
}

void ColumnTable::remove(std::size_t number) {
  entries_[number] = {};
  while (!entries_.empty() && entries_.back().item_bytes == 0) entries_.pop_back();
}

void ColumnTable::append_row(const Block& block, std::size_t k,
                             std::vector<std::byte>& rows) const {
  const auto append = [&](Bytes bytes) { rows.insert(rows.end(), bytes.begin(), bytes.end()); };
  for (std::size_t number = 0; number < entries_.size(); ++number) {
    if (entries_[number].item_bytes == 0) continue;
    const Bytes values = values_in(block.columns[number], entries_[number], k);
    const auto bytes = static_cast<std::uint32_t>(values.size());
    if (entries_[number].has_lists) append(std::as_bytes(std::span(&bytes, 1)));
    append(values);
  }
}

const std::byte* ColumnTable::skip_row(const std::byte* row) const {
  for (const Entry& entry : entries_) take_from(row, entry);
  return row;
}

void ColumnTable::rearrange(Block& block, Sources& sources,
                            std::span<const std::uint32_t> order) const {
  auto& [stayers, rows, pieces, values] = sources;
  block.columns.resize(entries_.size());
  for (std::size_t number = 0; number < entries_.size(); ++number) {
    const Entry& entry = entries_[number];
    if (entry.item_bytes == 0) continue;
    Column& column = block.columns[number];
    // The old values make way for the new ones, so those of the stayers are read from a copy.
    values.assign(column.values);
    pieces.clear();
    for (const std::uint32_t k : stayers) {
      const Bytes old = values_in(column, entry, k);
      pieces.emplace_back(values.data() + (old.data() - column.values.data()), old.size());
    }
    for (const std::byte*& row : rows) pieces.push_back(take_from(row, entry));

    std::size_t items = block.size();
    if (entry.has_lists) {
      column.first.reset(block.size() + 1);
      const auto item_bytes = static_cast<std::uint32_t>(entry.item_bytes);
      column.first[0] = 0;
      for (std::size_t k = 0; k < block.size(); ++k) {
        column.first[k + 1] =
            column.first[k] + static_cast<std::uint32_t>(pieces[order[k]].size()) / item_bytes;
      }
      items = column.first[block.size()];
    }
    column.values.reset(items * entry.item_bytes);
    std::byte* next = column.values.data();
    for (std::size_t k = 0; k < block.size(); ++k)
      next = std::copy(pieces[order[k]].begin(), pieces[order[k]].end(), next);
  }
}

}  // namespace loup
