#pragma once

#include <toml++/toml.h>

#include <string>

namespace loup::deck {

/// Applies "key.path=value". In a list of tables, a part of the path is a table's name or its
/// number from 1; it may be left out if there is only one. A bare word is a string.
/// The name of one of the deck's variables stands for "variables.NAME".
void apply_override(toml::table& deck, const std::string& assignment);

}  // namespace loup::deck
