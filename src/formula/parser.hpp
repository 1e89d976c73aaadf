#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formula/formula.hpp"
#include "loup/error.hpp"

namespace loup {

class FormulaParser;

/// The text is not a formula.
class FormulaSyntaxError : public InputError {
 public:
  using InputError::InputError;
};

enum class Precedence {
  kMathematics,  // -x^2 is -(x^2), and a^b^c is a^(b^c)
  kLammps,       // -x^2 is (-x)^2, and a^b^c is (a^b)^c
};

/// What the names in a formula mean. Decks have one, and scripts another.
class Vocabulary {
 public:
  virtual ~Vocabulary() = default;

  /// The parser has just read `name`. This takes whatever else belongs to it, such as arguments,
  /// and pushes one value; or else it throws.
  virtual void resolve(std::string name, FormulaParser& parser) = 0;
};

/// Turns text into a Formula. It knows numbers, operators and brackets, and works out at once the
/// parts that hold nothing else.
class FormulaParser {
 public:
  /// `depth` is how deep the text lies inside another formula.
  static Formula parse(std::string_view text, Precedence precedence, Vocabulary& vocabulary,
                       int depth = 0);

  // The rest is for vocabularies.

  [[nodiscard]] int depth() const { return depth_; }

  /// The text that has not been read yet.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  void skip(std::size_t length) { rest_.remove_prefix(length); }

  /// Skips `sign` if it comes next.
  bool take(std::string_view sign);

  void push_number(double number);
  void push_input(std::size_t input);

  /// These two follow a "(". They read the arguments and the ")", and push the result.
  void call(const MathFunction& function);
  void call_input(std::size_t input, std::string_view name, std::size_t arguments);

 private:
  FormulaParser(std::string_view text, Precedence precedence, Vocabulary& vocabulary, int depth)
      : rest_(text), precedence_(precedence), vocabulary_(vocabulary), depth_(depth) {}

  [[noreturn]] void expected(std::string_view what) const;
  void read_operation(std::size_t level);
  void read_operand();
  void read_primary();
  void read_exponent();

  /// Returns the place of the first step of each.
  std::vector<std::size_t> read_arguments(std::string_view name, std::size_t count);
  void apply(const MathFunction& function);

  std::string_view rest_;
  Precedence precedence_;
  Vocabulary& vocabulary_;
  int depth_;
  std::vector<Formula::Step> steps_;
};

/// For loup's own formulas, whose only names are functions, pi and `inputs`.
Formula parse_formula(std::string_view text, const std::vector<std::string>& inputs);

}  // namespace loup
