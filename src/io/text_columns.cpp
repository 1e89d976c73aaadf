#include "io/text_columns.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "core/buffer.hpp"

namespace loup {
namespace {

void print_cell(const TextColumn& column, double value, std::string& text) {
  std::array<char, 32> digits;
  char *const first = digits.data(), *const last = first + digits.size();
  if (column.print) {
    text += column.print(value);
  } else if (column.is_whole) {
    text.append(first, std::to_chars(first, last, static_cast<std::int64_t>(value)).ptr);
  } else {
    text.append(first, std::to_chars(first, last, value, std::chars_format::general, 6).ptr);
  }
  // The usual gap is one character, and appending that needs no call into the library.
  for (const char letter : column.gap) text.push_back(letter);
}

}  // namespace

std::string print_rows(std::span<const TextColumn> columns, std::span<const std::size_t> rows,
                       Team& team) {
  constexpr std::size_t kRowsInPiece = 2048;
  std::vector<std::string> pieces(divide_up(rows.size(), kRowsInPiece));
  team.for_each(pieces.size(), [&](std::size_t piece, int) {
    const std::size_t end = std::min(rows.size(), (piece + 1) * kRowsInPiece);
    for (std::size_t row = piece * kRowsInPiece; row < end; ++row) {
      for (const TextColumn& column : columns)
        print_cell(column, column.values[rows[row]], pieces[piece]);
    }
  });
  std::size_t length = 0;
  for (const std::string& piece : pieces) length += piece.size();
  std::string text;
  text.reserve(length);
  for (std::string& piece : pieces) text += std::exchange(piece, {});
  return text;
}

}  // namespace loup
