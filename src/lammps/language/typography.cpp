#include "lammps/language/typography.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "lammps/language/text.hpp"

namespace loup::lammps {
namespace {

using Characters = std::initializer_list<std::string_view>;

void replace_all(std::string& text, Characters characters, char plain) {
  for (const std::string_view character : characters) {
    for (auto at = text.find(character); at != std::string::npos; at = text.find(character, at))
      text.replace(at, character.size(), 1, plain);
  }
}

void straighten(std::string& text, char quote) {
  if (quote == '"') replace_all(text, {"\u201c", "\u201d", "\u201e"}, quote);
  if (quote == '\'') replace_all(text, {"\u2018", "\u2019"}, quote);
}

/// A dash inside a word may be part of a file's name, so that one stays.
void replace_leading_dashes(std::string& text) {
  constexpr std::string_view kDash = "\u2013";
  for (auto at = text.find(kDash); at != std::string::npos; at = text.find(kDash, at + 1)) {
    const auto after = static_cast<unsigned char>(text[at + kDash.size()]);
    if (at > 0 && std::isspace(static_cast<unsigned char>(text[at - 1])) != 0 &&
        (std::isdigit(after) != 0 || after == '.' || after == '$'))
      text.replace(at, kDash.size(), "-");
  }
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 128; });
}

}  // namespace

std::string with_plain_signs(std::string text) {
  if (is_ascii(text)) return text;
  replace_all(text,
              {"\u00a0", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
               "\u2007", "\u2008", "\u2009", "\u200a", "\u200b", "\u202f", "\u205f", "\u2060",
               "\u2063", "\u3000", "\ufeff"},
              ' ');
  replace_all(text, {"\u2212", "\u02d7"}, '-');
  replace_all(text, {"\u02d6", "\u2064"}, '+');
  return text;
}

std::string with_plain_quotes(std::string_view line) {
  if (is_ascii(line)) return std::string(line);
  std::string plain;
  while (!line.empty()) {
    const std::size_t quoted = quoted_length(line);
    std::string piece(line.substr(0, quoted > 0 ? quoted : line.find_first_of("\"'", 1)));
    line.remove_prefix(piece.size());
    for (const char quote : {'"', '\''}) {
      if (quoted == 0 || piece[0] != quote) straighten(piece, quote);
    }
    if (quoted == 0) replace_leading_dashes(piece);
    plain += piece;
  }
  return plain;
}

}  // namespace loup::lammps
