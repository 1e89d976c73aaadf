#include "deck/output_name.hpp"

#include "deck/overrides.hpp"
#include "deck/tables.hpp"

namespace loup::deck {

std::string default_output(const std::filesystem::path& deck) {
  return deck.stem().string() + ".h5md";
}

std::filesystem::path peek_output(std::string_view text, const std::filesystem::path& deck,
                                  const std::vector<std::string>& overrides) {
  toml::table root = parse_toml(text, deck);
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  return root["output"]["file"].value_or(default_output(deck));
}

}  // namespace loup::deck
