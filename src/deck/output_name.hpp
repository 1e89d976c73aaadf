#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace loup::deck {

/// The output of a deck that names none.
std::string default_output(const std::filesystem::path& deck);

/// The output that parse_deck() would choose, found without building the start state. Only that
/// checks the name.
std::filesystem::path peek_output(std::string_view text, const std::filesystem::path& deck,
                                  const std::vector<std::string>& overrides);

}  // namespace loup::deck
