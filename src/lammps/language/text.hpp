#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace loup::lammps {

using Words = std::vector<std::string>;

/// The commands of one file, with their continuation lines joined.
struct Script {
  struct Line {
    std::string text;
    int number = 0;  // of its first line in the file
  };

  Script(std::string file, std::string_view text);

  /// An empty path means standard input.
  static Script read(const std::string& path);

  std::string name;
  std::vector<Line> lines;
};

std::string_view without_comment(std::string_view line);

/// Replaces $x, ${name} and $(formula) outside quotes by `value_of(inside, is_formula)`.
/// The text of a print or a condition has no quotes of its own: it passes false for `quotes`.
std::string substitute(std::string text, bool quotes,
                       const std::function<std::string(const std::string&, bool)>& value_of);

/// Splits at white space outside quotes, and drops the quotes.
Words split(std::string_view line);

/// These two fail with `what` and the word.
double to_real(std::string_view word, std::string_view what);
std::int64_t to_integer(std::string_view word, std::string_view what, std::int64_t least,
                        std::int64_t most);

/// The numbers from 1 to `count` that a word such as 2, *, *3, 2* or 2*3 stands for.
struct Range {
  std::int64_t first;
  std::int64_t last;
};
Range to_range(std::string_view word, std::string_view what, std::int64_t count);

/// Refuses a number that does not fit.
std::int64_t whole(double number);

/// Prints a number with a format of C's printf, such as %.3f or %8d.
std::string print_number(const std::string& format, double number);

/// The condition of an `if`, after substitution: comparisons of numbers or words.
bool is_true(std::string_view condition);

}  // namespace loup::lammps
