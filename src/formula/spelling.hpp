#pragma once

#include <string>
#include <string_view>

// The characters that formulas are written in.

namespace loup {

constexpr bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
constexpr bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
constexpr bool is_in_name(char c) { return starts_name(c) || (c >= '0' && c <= '9'); }

std::string_view without_blanks(std::string_view text);

/// The start of a formula's text in quotes, for a message.
std::string quote_formula(std::string_view text);

}  // namespace loup
