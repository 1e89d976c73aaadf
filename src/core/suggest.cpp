#include "core/suggest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace loup {
namespace {

/// Levenshtein distance, ignoring letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replace = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replace, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
  const std::string* closest = nullptr;
  std::size_t least = (word.size() > 4 ? 2 : 1) + 1;
  for (const std::string& choice : choices) {
    std::size_t distance = edit_distance(word, choice);
    const bool swapped =
        std::is_permutation(word.begin(), word.end(), choice.begin(), choice.end());
    if (distance == 2 && swapped) distance = 1;
    if (distance < least) {
      least = distance;
      closest = &choice;
    }
  }
  if (closest != nullptr) return fmt::format("did you mean {}?", *closest);
  return fmt::format("the choices are {}", fmt::join(choices, ", "));
}

}  // namespace loup
