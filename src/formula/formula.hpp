#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formula/math_functions.hpp"
#include "formula/value.hpp"

namespace loup {

/// A compiled formula: a postfix program, each step of which works on all particles at once.
/// FormulaParser makes one from text. Its **inputs** are the values that come from outside, such as
/// the time or the positions; the Vocabulary that it was parsed with has numbered them.
///
/// Any number of threads may evaluate one formula at the same time.
class Formula {
 public:
  /// A step takes `arguments` values off the stack, and puts one on it.
  struct Step {
    enum class Kind { kNumber, kInput, kFunction };

    Kind kind = Kind::kNumber;
    std::size_t arguments = 0;
    double number = 0;
    std::size_t input = 0;
    const MathFunction* function = nullptr;
  };

  /// Gives the value of an input. Only an input that is written as a function has arguments.
  using ReadInput = std::function<FormulaValue(std::size_t input, Operands arguments)>;

  Formula() : Formula(0.0) {}
  explicit Formula(double number);
  Formula(std::string_view text, std::vector<Step> steps);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] bool uses(std::size_t input) const;
  [[nodiscard]] bool uses_inputs() const;

  /// The value, if the parser has already worked it out.
  [[nodiscard]] std::optional<double> constant() const;

  // These two are for the inner loops. `inputs` is indexed by the inputs' numbers, and those that
  // the formula does not use may hold anything. They allocate nothing once a thread has warmed up,
  // and where the formula has no value they give NaN or infinity, for the caller to check.

  /// For inputs that are each one number.
  [[nodiscard]] double number(std::span<const double> inputs) const;
  /// Each vector among the inputs is as long as `result`.
  void evaluate(Operands inputs, std::span<double> result) const;

  /// The value and the exact derivative at each of `points`, for a formula of one input.
  void differentiate(std::span<const double> points, std::span<Dual> results) const;

  /// The formula of the first input alone that results from giving the others these values.
  [[nodiscard]] Formula with_fixed(std::span<const double> later_inputs) const;

  /// Reads each input when its turn comes, from left to right; `read` may evaluate other formulas.
  /// Throws InputError if a step on single numbers has no value.
  [[nodiscard]] FormulaValue evaluate(const ReadInput& read) const;

 private:
  std::string text_;
  std::vector<Step> steps_;
  std::size_t stack_size_ = 0;
};

}  // namespace loup
