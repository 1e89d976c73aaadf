#pragma once

// The characters that the names in formulas are written in.

namespace loup {

constexpr bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
constexpr bool is_in_name(char c) { return starts_name(c) || (c >= '0' && c <= '9'); }

}  // namespace loup
