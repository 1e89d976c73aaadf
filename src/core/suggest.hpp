#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace loup {

/// Ends an error about an unknown word: "did you mean cutoff?" if a choice is close to it,
/// else "the choices are a, b, c".
std::string suggest(std::string_view word, const std::vector<std::string>& choices);

/// The `name` of every row of a table.
template <class Table>
std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& row : table) names.emplace_back(row.name);
  return names;
}

}  // namespace loup
