#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

// What formulas compute with, and the loop that applies a function to every particle.

namespace loup {

/// One number, or one for each particle.
struct FormulaValue {
  double number = 0;
  std::vector<double> each;  // empty for one number

  [[nodiscard]] double at(std::size_t place) const { return each.empty() ? number : each[place]; }
};

/// A view of such a value. The vectors that meet in one formula must all have the same length.
struct Operand {
  double number = 0;
  std::span<const double> each;  // empty for one number
};

using Operands = std::span<const Operand>;

/// A value, and its derivative with respect to one variable.
struct Dual {
  double value = 0;
  double slope = 0;
};

/// 0 if each of the operands is one number.
inline std::size_t particles_in(Operands operands) {
  std::size_t count = 0;
  for (const Operand& operand : operands) count = std::max(count, operand.each.size());
  return count;
}

inline double element_of(double number, std::size_t /*place*/) { return number; }
inline double element_of(const double* each, std::size_t place) { return each[place]; }

/// Fills `result`, which must not overlap an argument, with `function` of kCount arguments.
/// Each mix of numbers and vectors gets its own loop, with no branch to keep it from vectorising.
template <std::size_t kCount, class Function, class... Chosen>
void fill_elementwise(const Function& function, Operands arguments, std::span<double> result,
                      Chosen... chosen) {
  if constexpr (sizeof...(Chosen) == kCount) {
    for (std::size_t p = 0; p < result.size(); ++p) result[p] = function(element_of(chosen, p)...);
  } else if (const Operand& next = arguments[sizeof...(Chosen)]; next.each.empty()) {
    fill_elementwise<kCount>(function, arguments, result, chosen..., next.number);
  } else {
    fill_elementwise<kCount>(function, arguments, result, chosen..., next.each.data());
  }
}

/// The same as a new value, which is one number if all the arguments are.
template <std::size_t kCount, class Function>
FormulaValue elementwise(Operands arguments, const Function& function) {
  FormulaValue value{0, std::vector<double>(particles_in(arguments))};
  fill_elementwise<kCount>(
      function, arguments,
      value.each.empty() ? std::span<double>(&value.number, 1) : std::span<double>(value.each));
  return value;
}

}  // namespace loup
