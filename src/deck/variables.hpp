#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formula/formula.hpp"

// The formulas of decks, and what the names in them mean.

namespace loup::deck {

struct Variable {
  double value = 0;
  std::string place;  // as in "deck.toml:3: variables.T"
  /// The variables set on the command line that its value follows from, which may include itself.
  std::set<std::string> overrides;
};

using Variables = std::map<std::string, Variable>;

struct DeckFormula {
  Formula formula;
  Variables variables;  // those that it names
  bool uses_log = false;
};

/// Variables become constants, and `inputs` the formula's inputs, numbered in their order. An input
/// hides a variable of the same name. Throws InputError, with a message that names no place.
DeckFormula compile_formula(std::string_view text, const Variables& variables,
                            const std::vector<std::string>& inputs);

/// Whether formulas have their own meaning for a name, at least under some keys.
bool is_reserved_name(std::string_view name);

}  // namespace loup::deck
