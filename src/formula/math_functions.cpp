#include "formula/math_functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <utility>

namespace loup {
namespace {

/// Compiles a lambda both for single numbers and into the loops over vectors.
template <class Function>
constexpr MathFunction define(std::string_view name, Function /*function*/) {
  constexpr std::size_t kCount = std::is_invocable_v<Function, double>           ? 1
                                 : std::is_invocable_v<Function, double, double> ? 2
                                                                                 : 3;
  return {name, kCount,
          [](const double* a) -> double {
            if constexpr (kCount == 1) return Function{}(a[0]);
            if constexpr (kCount == 2) return Function{}(a[0], a[1]);
            if constexpr (kCount == 3) return Function{}(a[0], a[1], a[2]);
          },
          [](Operands arguments, std::span<double> result) {
            fill_elementwise<kCount>(Function{}, arguments, result);
          }};
}

constexpr double truth(bool holds) { return holds ? 1 : 0; }

// clang-format off
constexpr std::array kMathFunctions{
    define("+", [](double a, double b) { return a + b; }),
    define("-", [](double a, double b) { return a - b; }),
    define("*", [](double a, double b) { return a * b; }),
    define("/", [](double a, double b) { return a / b; }),
    define("%", [](double a, double b) { return std::fmod(a, b); }),
    define("^", [](double a, double b) { return std::pow(a, b); }),
    define("==", [](double a, double b) { return truth(a == b); }),
    define("!=", [](double a, double b) { return truth(a != b); }),
    define("<", [](double a, double b) { return truth(a < b); }),
    define("<=", [](double a, double b) { return truth(a <= b); }),
    define(">", [](double a, double b) { return truth(a > b); }),
    define(">=", [](double a, double b) { return truth(a >= b); }),
    define("&&", [](double a, double b) { return truth(a != 0 && b != 0); }),
    define("||", [](double a, double b) { return truth(a != 0 || b != 0); }),
    define("|^", [](double a, double b) { return truth((a != 0) != (b != 0)); }),
    define("-x", [](double a) { return -a; }),
    define("!x", [](double a) { return truth(a == 0); }),
    define("^2", [](double a) { return a * a; }),
    define("sqrt", [](double a) { return std::sqrt(a); }),
    define("exp", [](double a) { return std::exp(a); }),
    define("ln", [](double a) { return std::log(a); }),
    define("log", [](double a) { return std::log10(a); }),
    define("log10", [](double a) { return std::log10(a); }),
    define("abs", [](double a) { return std::abs(a); }),
    define("sin", [](double a) { return std::sin(a); }),
    define("cos", [](double a) { return std::cos(a); }),
    define("tan", [](double a) { return std::tan(a); }),
    define("asin", [](double a) { return std::asin(a); }),
    define("acos", [](double a) { return std::acos(a); }),
    define("atan", [](double a) { return std::atan(a); }),
    define("atan2", [](double a, double b) { return std::atan2(a, b); }),
    define("tanh", [](double a) { return std::tanh(a); }),
    define("ceil", [](double a) { return std::ceil(a); }),
    define("floor", [](double a) { return std::floor(a); }),
    // Halves go up, also below 0, as in LAMMPS.
    define("round", [](double a) { return a - std::floor(a) >= 0.5 ? std::ceil(a) : std::floor(a); }),
    define("sign", [](double a) { return a >= 0 ? 1.0 : -1.0; }),
    // These two pass on a NaN from either side, so that they hide no error.
    define("min", [](double a, double b) { return a < b || std::isnan(a) ? a : b; }),
    define("max", [](double a, double b) { return a > b || std::isnan(a) ? a : b; }),
    define("ternary", [](double test, double yes, double no) { return test != 0 ? yes : no; }),
};
// clang-format on

}  // namespace

double MathFunction::operator()(Operands operands) const {
  std::array<double, kMostArguments> numbers{};
  for (std::size_t k = 0; k < operands.size(); ++k) numbers[k] = operands[k].number;
  return of_numbers(numbers.data());
}

std::span<const MathFunction> math_functions() { return kMathFunctions; }

const MathFunction* find_math_function(std::string_view name) {
  const auto found = std::ranges::find(kMathFunctions, name, &MathFunction::name);
  return found == kMathFunctions.end() ? nullptr : &*found;
}

bool is_undefined(double result, Operands arguments) {
  if (!std::isinf(result)) return std::isnan(result);
  return std::ranges::any_of(arguments, [](const Operand& a) { return a.number == 0; }) &&
         std::ranges::all_of(arguments, [](const Operand& a) { return std::isfinite(a.number); });
}

}  // namespace loup
