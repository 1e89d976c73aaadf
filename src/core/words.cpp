#include "core/words.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace loup {
namespace {

/// Numbers are long, so this looks at eight bytes at a time.
const char* end_of_word(const char* cursor, const char* end) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  for (; std::endian::native == std::endian::little && end - cursor >= 8; cursor += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, cursor, 8);
    // The subtraction sets the top bit of the first byte that is at most a space.
    const std::uint64_t spaces = (bytes - kEachByte * (' ' + 1)) & ~bytes & (kEachByte * 0x80);
    if (spaces != 0) return cursor + std::countr_zero(spaces) / 8;
  }
  while (cursor != end && !is_space(*cursor)) ++cursor;
  return cursor;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

void split_words(std::string_view text, std::vector<std::string_view>& words) {
  words.clear();
  const char* cursor = text.data();
  const char* end = cursor + text.size();
  while (true) {
    while (cursor != end && is_space(*cursor)) ++cursor;
    if (cursor == end) return;
    const char* start = cursor;
    cursor = end_of_word(cursor, end);
    words.emplace_back(start, static_cast<std::size_t>(cursor - start));
  }
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  split_words(text, words);
  return words;
}

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::count(words_of(list), word) > 0;
}

std::vector<std::string_view> take_words(std::string_view& text) {
  std::vector<std::string_view> words;
  while (words.empty() && !text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    split_words(line.substr(0, line.find('#')), words);
  }
  return words;
}

std::optional<double> parse_unusual_real(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::array<char, 128> buffer{};
  if (word.size() >= buffer.size()) return {};
  // Fortran leaves the letter out of an exponent with three digits: 1.0-100.
  const bool lacks_letter = word.size() >= 6 && word.find('.') != std::string_view::npos &&
                            word.find_first_of("eEdD") == std::string_view::npos &&
                            word.find_last_of("+-") == word.size() - 4;
  char* last = buffer.data();
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (lacks_letter && i == word.size() - 4) *last++ = 'e';
    *last++ = word[i] == 'D' || word[i] == 'd' || word[i] == 'E' ? 'e' : word[i];
  }

  double value = 0;
  const auto [end, error] = std::from_chars(buffer.data(), last, value);
  if (end != last) return {};
  if (error == std::errc{} && std::isfinite(value)) return value;
  const bool underflows = error == std::errc::result_out_of_range &&
                          std::string_view(buffer.data(), last).find("e-") != std::string::npos;
  return underflows ? std::optional(0.0) : std::nullopt;
}

std::optional<bool> parse_flag(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "t" || lower == "true" || lower == "1") return true;
  if (lower == "f" || lower == "false" || lower == "0") return false;
  return {};
}

}  // namespace loup
