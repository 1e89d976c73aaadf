#include "formula/formula.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>
#include <thread>

#include "formula/parser.hpp"
#include "support/scratch.hpp"

namespace loup {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The inputs a, b and c, all functions, and twice(), which is input 3.
class Letters final : public Vocabulary {
  void resolve(std::string name, FormulaParser& parser) override {
    if (!parser.take("(")) return parser.push_input(name[0] - 'a');
    if (name == "twice") return parser.call_input(3, name, 1);
    parser.call(*find_math_function(name));
  }
};

Formula parsed(std::string_view text, Precedence precedence = Precedence::kMathematics) {
  Letters letters;
  return FormulaParser::parse(text, precedence, letters);
}

TEST(Formula, EachPrecedenceHasItsValues) {
  struct Case {
    const char* text;
    double in_mathematics;
    double in_lammps;
  };
  for (const Case& c : {Case{"-a^2", -9, 9},
                        {"-3^2", -9, 9},
                        {"2^a^2", 512, 64},
                        {"2^-1", 0.5, 0.5},
                        {"2^-1^2", 0.5, 0.25},
                        {"2^(a-1)", 4, 4},
                        {"2*-a^2", -18, 18},
                        {"1 + 2*a^2", 19, 19},
                        {"12/a/2", 2, 2},
                        {"10 - a - 2", 5, 5},
                        {"1 || 0 && 0", 1, 1},
                        {"1 |^ a", 0, 0},
                        {"1 + 1 < a == 1", 1, 1}}) {
    const std::array inputs{3.0};
    EXPECT_EQ(parsed(c.text).number(inputs), c.in_mathematics) << c.text;
    EXPECT_EQ(parsed(c.text, Precedence::kLammps).number(inputs), c.in_lammps) << c.text;
  }
}

TEST(Formula, FunctionsHaveTheirKnownValues) {
  for (const auto& [text, value] : {std::pair("sqrt(2)", 1.4142135623730951),
                                    {"exp(1)", 2.718281828459045},
                                    {"ln(2)", 0.6931471805599453},
                                    {"log(1000) + log10(0.01)", 1},
                                    {"sin(1)", 0.8414709848078965},
                                    {"cos(1)", 0.5403023058681398},
                                    {"tan(1)", 1.5574077246549023},
                                    {"tanh(1)", 0.7615941559557649},
                                    {"6*asin(0.5)", 3.141592653589793},
                                    {"3*acos(0.5)", 3.141592653589793},
                                    {"4*atan(1)", 3.141592653589793},
                                    {"atan2(0, -1)", 3.141592653589793},
                                    {"ceil(-1.5) + 10*floor(-1.5) + 100*round(-1.5)", -121},
                                    {"abs(-2) * sign(-3) * sign(0)", -2},
                                    {"min(2, 3) + 10*max(2, 3)", 32},
                                    {"-7 % 4", -3}}) {
    EXPECT_DOUBLE_EQ(parsed(text).number({}), value) << text;
  }
  EXPECT_TRUE(std::isnan(parsed("min(sqrt(-1), 1)").number({})));
  EXPECT_TRUE(std::isnan(parsed("max(1, sqrt(-1))").number({})));
}

TEST(Formula, EveryMixOfNumbersAndVectorsAgreesWithSingleNumbers) {
  const std::array<std::vector<double>, 3> columns{
      {{0.5, 0, 0.25, 1, 0.75}, {2, 3, 0.25, -1, 7}, {9, 8, 7, 6, 5}}};
  for (const MathFunction& function : math_functions()) {
    for (std::size_t mix = 1; mix < (std::size_t{1} << function.arguments); ++mix) {
      std::vector<Operand> arguments(function.arguments, Operand{0.125});
      for (std::size_t k = 0; k < arguments.size(); ++k) {
        if ((mix >> k & 1) != 0) arguments[k].each = columns[k];
      }
      std::vector<double> result(5);
      function.of_vectors(arguments, result);
      for (std::size_t p = 0; p < result.size(); ++p) {
        std::array<double, 3> numbers{};
        for (std::size_t k = 0; k < arguments.size(); ++k)
          numbers[k] = (mix >> k & 1) != 0 ? columns[k][p] : 0.125;
        EXPECT_EQ(result[p], function.of_numbers(numbers.data())) << function.name;
      }
    }
  }
}

TEST(Formula, ThreadsShareOneOverBlocksOfAnySize) {
  const Formula formula = parsed("ternary(a > 1, -a^2, b) * sin(c) + (a - b)/(1 + a*(b + c))");
  std::array<int, 4> wrong{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(wrong.size());
    for (int& count : wrong) {
      threads.emplace_back([&formula, &count] {
        for (const std::size_t size : {3000, 7, 0, 3001, 1, 500}) {
          std::vector<double> a(size), b(size), result(size);
          for (std::size_t p = 0; p < size; ++p) {
            a[p] = 0.01 * static_cast<double>(p);
            b[p] = std::sqrt(a[p]);
          }
          formula.evaluate(std::array<Operand, 3>{{{0, a}, {0, b}, {0.3}}}, result);
          for (std::size_t p = 0; p < size; ++p) {
            const double expected = (a[p] > 1 ? -a[p] * a[p] : b[p]) * std::sin(0.3) +
                                    (a[p] - b[p]) / (1 + a[p] * (b[p] + 0.3));
            count += std::abs(result[p] - expected) < 1e-12 ? 0 : 1;
          }
        }
      });
    }
  }
  EXPECT_THAT(wrong, testing::Each(0));
}

TEST(Formula, ANumberOrABareInputFillsTheResult) {
  const std::vector<double> a{1, 2};
  const std::array<Operand, 2> inputs{{{0, a}, {5}}};
  std::vector<double> result(2);
  parsed("2*b").evaluate(inputs, result);
  EXPECT_THAT(result, ElementsAre(10, 10));
  parsed("a").evaluate(inputs, result);
  EXPECT_THAT(result, ElementsAre(1, 2));
}

TEST(Formula, ConstantPartsAreFolded) {
  EXPECT_EQ(parsed("2*(3 + sqrt(16))").constant(), 14);
  EXPECT_EQ(parsed("a * (2 + 3^4)").steps().size(), 3U);
  EXPECT_EQ(parsed("1 + ternary(1 > 2, 1/0, 7)").constant(), 8);
  EXPECT_EQ(parsed("1/0").constant(), std::nullopt);
  const Formula chosen = parsed("c + ternary(2, a + 1, b + 2)");
  EXPECT_EQ(chosen.number(std::array{10.0, 20.0, 30.0}), 41);
  EXPECT_TRUE(chosen.uses(0) && !chosen.uses(1) && chosen.uses(2));
}

TEST(Formula, InputsMayBeReadInTurnAndEvaluateOtherFormulas) {
  const Formula inner = parsed("a + 1");
  std::vector<std::size_t> order;
  Formula::ReadInput read;
  read = [&](std::size_t input, Operands arguments) -> FormulaValue {
    order.push_back(input);
    if (input == 3) return elementwise<1>(arguments, [](double x) { return 2 * x; });
    return input == 0 ? FormulaValue{0, {1, 2}} : inner.evaluate(read);
  };
  EXPECT_THAT(parsed("a*10 + twice(b)").evaluate(read).each, ElementsAre(14, 26));
  EXPECT_THAT(order, ElementsAre(0, 1, 0, 3));
}

TEST(Formula, OnlyTheCheckedEvaluationThrows) {
  const Formula formula = parsed("1/a");
  EXPECT_EQ(formula.number(std::array{0.0}), std::numeric_limits<double>::infinity());
  EXPECT_THAT(test::message_of<InputError>([&] {
                return formula.evaluate([](std::size_t, Operands) { return FormulaValue{0}; });
              }),
              HasSubstr("the formula \"1/a\" divides by 0"));
}

TEST(Formula, BadTextGetsItsMessage) {
  std::string tower;
  for (int k = 0; k < 200; ++k) tower += "1^";
  for (const auto& bad : std::vector<std::array<std::string, 2>>{
           {"", "needs a value at its end"},
           {"2 ** 3", "needs a value at \"* 3\""},
           {"2 a", "needs an operator at \"a\""},
           {"(1 + 2", "needs a ) at its end"},
           {"min(1)", "min takes 2 value(s)"},
           {std::string(200, '(') + "1", "nested more than 100 deep"},
           {tower + "1", "nested more than 100 deep"}}) {
    EXPECT_THAT(test::message_of<FormulaSyntaxError>([&] { parsed(bad[0]); }), HasSubstr(bad[1]));
  }
}

}  // namespace
}  // namespace loup
