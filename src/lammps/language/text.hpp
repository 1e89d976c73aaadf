#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "loup/error.hpp"

namespace loup::lammps {

using Words = std::vector<std::string>;

/// An error that follows from the script's words alone, wherever the atoms are. So a rehearsal
/// reports it even after it has skipped steps.
class Mistake : public InputError {
 public:
  using InputError::InputError;
};

template <class... Values>
[[noreturn]] void fail_for_words(fmt::format_string<Values...> format, Values&&... values) {
  throw Mistake(fmt::format(format, std::forward<Values>(values)...));
}

/// For words that the real run may never look at, or that a guess has gone into.
template <class Action>
auto without_mistakes(const Action& action) {
  try {
    return action();
  } catch (const Mistake& mistake) {
    throw InputError(mistake.what());
  }
}

/// The commands of one file, with their continuation lines joined.
struct Script {
  struct Line {
    std::string text;
    int number = 0;  // of its first line in the file
    bool was_typographic = false;
    std::size_t commands_before = 0;  // in its file

    /// Without its comment and the space around it.
    [[nodiscard]] std::string_view command() const;
  };

  Script(std::string file, std::string_view text);

  /// An empty path means standard input.
  static Script read(const std::string& path);

  // These turn places among the lines into places among the commands, and back. Both also take the
  // place after the last.
  [[nodiscard]] std::size_t commands_before(std::size_t line) const;
  [[nodiscard]] std::size_t line_of_command(std::size_t command) const;

  std::string name;
  std::vector<Line> lines;
};

/// Of the text in quotes that `text` begins with, the quotes included; 0 if there is none.
std::size_t quoted_length(std::string_view text);

std::string_view without_comment(std::string_view line);

/// Replaces $x, ${name} and $(formula) outside quotes by `value_of(inside, is_formula)`.
/// Quotes mean nothing in a condition, which passes false for `quotes`.
std::string substitute(std::string text, bool quotes,
                       const std::function<std::string(const std::string&, bool)>& value_of);

/// Splits at white space outside quotes, and drops the quotes.
Words split(std::string_view line);

/// With a space between them.
std::string unsplit(const Words& words);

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
