#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "stages/plan.hpp"

namespace loup::cli {

inline constexpr std::size_t kMostPoints = 1'000'000;
inline constexpr std::string_view kSeedKey = "seed";

/// One run of a sweep.
struct Point {
  std::size_t number = 0;  // from 1; it names the point's files
  Settings values;         // the varied keys, with their values as the user has spelled them
  std::string origin;      // the place in a file of points, as in "points.csv:3", or empty

  /// Empty if the point leaves this key as the deck or the script has it.
  [[nodiscard]] std::string value_of(std::string_view key) const;

  /// The same text for all points with the same values, in any order and spelling.
  [[nodiscard]] std::string identity() const;

  /// For messages, as in "point 2 (points.csv:3)".
  [[nodiscard]] std::string title() const;
};

/// One spelling for T and variables.T.
std::string_view plain_key(std::string_view key);

/// One spelling for 0.7, 0.70 and 7e-1, for [1,2] and [1, 2], and for a word in quotes or bare.
std::string plain_value(std::string_view value);

bool has_key(const std::vector<std::string>& keys, std::string_view key);

}  // namespace loup::cli
