#include "formula/math_functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <type_traits>
#include <utility>

namespace loup {
namespace {

/// The partial derivatives of a function with respect to each of its arguments.
using Partials = std::array<double, MathFunction::kMostArguments>;

/// For a function that is constant between its steps, such as a comparison.
constexpr auto kFlat = [](double /*result*/, auto... /*arguments*/) { return Partials{}; };

template <class Function, class Derive, std::size_t... kPlaces>
void apply_to_duals(Dual* arguments, std::size_t count, std::index_sequence<kPlaces...>) {
  for (std::size_t n = 0; n < count; ++n) {
    const std::array given{arguments[kPlaces * count + n]...};
    Dual result{Function{}(given[kPlaces].value...)};
    const Partials partials = Derive{}(result.value, given[kPlaces].value...);
    // A zero wins over an infinity or a NaN. So the branch that a ternary does not take has no
    // effect, and neither has the derivative with respect to a constant.
    for (std::size_t k = 0; k < given.size(); ++k)
      result.slope += partials[k] == 0 || given[k].slope == 0 ? 0 : partials[k] * given[k].slope;
    arguments[n] = result;
  }
}

/// Compiles a lambda both for single numbers and into the loops over vectors. `Derive` takes the
/// result and then the arguments, and gives the Partials.
template <class Function, class Derive>
constexpr MathFunction define(std::string_view name, Function /*function*/, Derive /*derive*/) {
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
          },
          [](Dual* arguments, std::size_t count) {
            apply_to_duals<Function, Derive>(arguments, count, std::make_index_sequence<kCount>());
          }};
}

constexpr double truth(bool holds) { return holds ? 1 : 0; }

constexpr auto kOfPower = [](double f, double a, double b) {
  return Partials{b == 0 ? 0 : b * (a != 0 ? f / a : std::pow(a, b - 1)),
                  f == 0 ? 0 : f * std::log(a)};
};
constexpr auto kOfLog10 = [](double, double a) { return Partials{std::numbers::log10e / a}; };
/// For a function whose result is one of its two arguments.
constexpr auto kOfChoice = [](double f, double a, double) {
  return Partials{truth(f == a), truth(f != a)};
};

// clang-format off
constexpr std::array kMathFunctions{
    define("+", [](double a, double b) { return a + b; },
           [](double, double, double) { return Partials{1, 1}; }),
    define("-", [](double a, double b) { return a - b; },
           [](double, double, double) { return Partials{1, -1}; }),
    define("*", [](double a, double b) { return a * b; },
           [](double, double a, double b) { return Partials{b, a}; }),
    define("/", [](double a, double b) { return a / b; },
           [](double f, double, double b) { return Partials{1 / b, -f / b}; }),
    define("%", [](double a, double b) { return std::fmod(a, b); },
           [](double, double a, double b) { return Partials{1, -std::trunc(a / b)}; }),
    define("^", [](double a, double b) { return std::pow(a, b); }, kOfPower),
    define("==", [](double a, double b) { return truth(a == b); }, kFlat),
    define("!=", [](double a, double b) { return truth(a != b); }, kFlat),
    define("<", [](double a, double b) { return truth(a < b); }, kFlat),
    define("<=", [](double a, double b) { return truth(a <= b); }, kFlat),
    define(">", [](double a, double b) { return truth(a > b); }, kFlat),
    define(">=", [](double a, double b) { return truth(a >= b); }, kFlat),
    define("&&", [](double a, double b) { return truth(a != 0 && b != 0); }, kFlat),
    define("||", [](double a, double b) { return truth(a != 0 || b != 0); }, kFlat),
    define("|^", [](double a, double b) { return truth((a != 0) != (b != 0)); }, kFlat),
    define("-x", [](double a) { return -a; }, [](double, double) { return Partials{-1}; }),
    define("!x", [](double a) { return truth(a == 0); }, kFlat),
    define("^2", [](double a) { return a * a; }, [](double, double a) { return Partials{2 * a}; }),
    define("sqrt", [](double a) { return std::sqrt(a); },
           [](double f, double) { return Partials{0.5 / f}; }),
    define("exp", [](double a) { return std::exp(a); }, [](double f, double) { return Partials{f}; }),
    define("ln", [](double a) { return std::log(a); },
           [](double, double a) { return Partials{1 / a}; }),
    define("log", [](double a) { return std::log10(a); }, kOfLog10),
    define("log10", [](double a) { return std::log10(a); }, kOfLog10),
    define("abs", [](double a) { return std::abs(a); },
           [](double, double a) { return Partials{truth(a > 0) - truth(a < 0)}; }),
    define("sin", [](double a) { return std::sin(a); },
           [](double, double a) { return Partials{std::cos(a)}; }),
    define("cos", [](double a) { return std::cos(a); },
           [](double, double a) { return Partials{-std::sin(a)}; }),
    define("tan", [](double a) { return std::tan(a); },
           [](double f, double) { return Partials{1 + f * f}; }),
    define("asin", [](double a) { return std::asin(a); },
           [](double, double a) { return Partials{1 / std::sqrt(1 - a * a)}; }),
    define("acos", [](double a) { return std::acos(a); },
           [](double, double a) { return Partials{-1 / std::sqrt(1 - a * a)}; }),
    define("atan", [](double a) { return std::atan(a); },
           [](double, double a) { return Partials{1 / (1 + a * a)}; }),
    define("atan2", [](double a, double b) { return std::atan2(a, b); },
           [](double, double a, double b) { return Partials{b / (a * a + b * b), -a / (a * a + b * b)}; }),
    define("tanh", [](double a) { return std::tanh(a); },
           [](double f, double) { return Partials{1 - f * f}; }),
    define("ceil", [](double a) { return std::ceil(a); }, kFlat),
    define("floor", [](double a) { return std::floor(a); }, kFlat),
    // Halves go up, also below 0, as in LAMMPS.
    define("round", [](double a) { return a - std::floor(a) >= 0.5 ? std::ceil(a) : std::floor(a); }, kFlat),
    define("sign", [](double a) { return a >= 0 ? 1.0 : -1.0; }, kFlat),
    // These two pass on a NaN from either side, so that they hide no error.
    define("min", [](double a, double b) { return a < b || std::isnan(a) ? a : b; }, kOfChoice),
    define("max", [](double a, double b) { return a > b || std::isnan(a) ? a : b; }, kOfChoice),
    define("ternary", [](double test, double yes, double no) { return test != 0 ? yes : no; },
           [](double, double test, double, double) { return Partials{0, truth(test != 0), truth(test == 0)}; }),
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
