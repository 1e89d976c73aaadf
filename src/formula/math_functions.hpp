#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "formula/value.hpp"

namespace loup {

/// An operator or a function whose result depends on nothing but its arguments.
struct MathFunction {
  static constexpr std::size_t kMostArguments = 3;

  /// As it is written, but "-x" and "!x" for the signs that come before a value.
  std::string_view name;
  std::size_t arguments;
  double (*of_numbers)(const double* arguments);
  void (*of_vectors)(Operands arguments, std::span<double> result);
  /// Applies it, with the chain rule, to `count` points. `arguments` has all points of the first
  /// argument, then all of the next, and so on. The results take the place of the first.
  void (*of_duals)(Dual* arguments, std::size_t count);

  /// For arguments that are each one number.
  [[nodiscard]] double operator()(Operands operands) const;
};

std::span<const MathFunction> math_functions();

/// Null if there is none of that name.
const MathFunction* find_math_function(std::string_view name);

/// Whether `result` comes from dividing by 0 or from leaving a function's range. One that is only
/// too large does not count, since a later step may make it small again.
bool is_undefined(double result, Operands arguments);

}  // namespace loup
