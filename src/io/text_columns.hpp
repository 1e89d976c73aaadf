#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "parallel/team.hpp"

namespace loup {

/// One column of a table of text.
struct TextColumn {
  std::vector<double> values;
  bool is_whole = false;
  std::string gap;  // what follows each value
  /// Without this, a value is printed as a whole number or with six digits. Threads share it.
  std::function<std::string(double)> print;
};

/// The text of some rows of a table, made on all threads.
std::string print_rows(std::span<const TextColumn> columns, std::span<const std::size_t> rows,
                       Team& team);

}  // namespace loup
