#include "deck/deck.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "deck/overrides.hpp"
#include "deck/reader.hpp"
#include "deck/tables.hpp"
#include "loup/error.hpp"

namespace loup {

const std::vector<std::string>& deck::top_level_keys() {
  static const std::vector<std::string> keys{
      "units", "precision", "seed",   "start_step", "variables",   "system", "group",
      "pair",  "bonds",     "angles", "dihedrals",  "constraints", "field",  "wall",
      "move",  "neighbors", "stage",  "analysis",   "output"};
  return keys;
}

toml::table deck::parse_toml(std::string_view text, const std::filesystem::path& path) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError(path.string() + ": the text is in UTF-16; save it as UTF-8");
  }
  try {
    return toml::parse(text, path.string());
  } catch (const toml::parse_error& error) {
    std::istringstream lines{std::string(text)};
    std::string line;
    for (std::size_t k = 0; k < error.source().begin.line; ++k) std::getline(lines, line);
    std::erase_if(line, [](unsigned char c) { return c < ' ' || c > '~'; });
    throw InputError(fmt::format("{}:{}: not valid TOML: {}\n    {:.100}", path.string(),
                                 error.source().begin.line, error.description(), line));
  }
}

Plan parse_deck(std::string_view text, const std::filesystem::path& path,
                const std::vector<std::string>& overrides) {
  toml::table root = deck::parse_toml(text, path);
  for (const std::string& assignment : overrides) deck::apply_override(root, assignment);
  deck::Document document{path};
  return deck::Reader().read(root, document, {});
}

std::string deck::read_deck_text(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) errno = EISDIR;
  if (!file || std::filesystem::is_directory(path, error)) {
    throw InputError(
        fmt::format("cannot read the deck {}: {}", path.string(), std::strerror(errno)));
  }
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

Plan load_deck(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
  return parse_deck(deck::read_deck_text(path), path, overrides);
}

}  // namespace loup
