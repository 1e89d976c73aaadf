#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace loup {

std::string lower_case(std::string_view text);

/// Puts the words of `text` into `words`, whose storage is reused.
void split_words(std::string_view text, std::vector<std::string_view>& words);
std::vector<std::string_view> words_of(std::string_view text);

/// Whether `word` is one of the words of `list`.
bool is_among(std::string_view word, std::string_view list);

/// Removes the first line that holds more than a # comment from `text` and returns its words.
std::vector<std::string_view> take_words(std::string_view& text);

/// The slow path of parse_real: a leading +, a Fortran exponent or an underflow.
std::optional<double> parse_unusual_real(std::string_view word);

/// A finite number that fills the whole word.
inline std::optional<double> parse_real(std::string_view word) {
  double value = 0;
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data(), last, value);
  if (error == std::errc{} && end == last && std::isfinite(value)) return value;
  return parse_unusual_real(word);
}

/// A whole number, also when spelled 3.0 or 3e0 as numpy.savetxt does.
inline std::optional<std::int64_t> parse_integer(std::string_view word) {
  std::int64_t value = 0;
  const char* last = word.data() + word.size();
  const auto [end, error] = std::from_chars(word.data(), last, value);
  if (error == std::errc{} && end == last) return value;
  const std::optional<double> real = parse_real(word);
  if (!real || *real != std::floor(*real) || std::abs(*real) >= 0x1p53) return {};
  return static_cast<std::int64_t>(*real);
}

/// T, F, true or false in any letter case, or 1 or 0.
std::optional<bool> parse_flag(std::string_view word);

}  // namespace loup
