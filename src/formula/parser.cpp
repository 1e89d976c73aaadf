#include "formula/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numbers>
#include <utility>

#include "core/text.hpp"
#include "formula/spelling.hpp"

namespace loup {
namespace {

constexpr int kDeepest = 100;

/// From the loosest to the tightest. All of them bind to the left. With the precedence of
/// mathematics, read_operand() has taken each ^ before the last level can see it.
const std::vector<std::vector<std::string_view>> kOperators{
    {"||", "|^"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}, {"^"}};

bool is_number(const Formula::Step& step) { return step.kind == Formula::Step::Kind::kNumber; }

struct PlainVocabulary final : Vocabulary {
  explicit PlainVocabulary(const std::vector<std::string>& names) : inputs(names) {}

  void resolve(std::string name, FormulaParser& parser) override {
    const auto input = std::ranges::find(inputs, name);
    if (input != inputs.end()) return parser.push_input(input - inputs.begin());
    if (name == "pi") return parser.push_number(std::numbers::pi);
    const MathFunction* function = find_math_function(name);
    if (function == nullptr || !parser.take("("))
      throw FormulaSyntaxError(fmt::format("the formula has the unknown name {}", name));
    parser.call(*function);
  }

  const std::vector<std::string>& inputs;
};

}  // namespace

Formula parse_formula(std::string_view text, const std::vector<std::string>& inputs) {
  PlainVocabulary vocabulary(inputs);
  return FormulaParser::parse(text, Precedence::kMathematics, vocabulary);
}

Formula FormulaParser::parse(std::string_view text, Precedence precedence, Vocabulary& vocabulary,
                             int depth) {
  FormulaParser parser(text, precedence, vocabulary, depth);
  parser.read_operation(0);
  if (!trim(parser.rest_).empty()) parser.expected("an operator");
  return {text, std::move(parser.steps_)};
}

bool FormulaParser::take(std::string_view sign) {
  rest_ = trim(rest_);
  if (!rest_.starts_with(sign)) return false;
  skip(sign.size());
  return true;
}

void FormulaParser::push_number(double number) { steps_.push_back({.number = number}); }

void FormulaParser::push_input(std::size_t input) {
  steps_.push_back({.kind = Formula::Step::Kind::kInput, .input = input});
}

void FormulaParser::call(const MathFunction& function) {
  const std::vector<std::size_t> starts = read_arguments(function.name, function.arguments);
  if (function.name != "ternary" || starts[1] != starts[0] + 1 || !is_number(steps_[starts[0]]))
    return apply(function);
  // The condition is known, so only one branch stays. The other need not have a value.
  const auto at = [&](std::size_t k) {
    return steps_.begin() + static_cast<std::ptrdiff_t>(starts[k]);
  };
  const bool holds = at(0)->number != 0;
  if (holds) steps_.erase(at(2), steps_.end());
  steps_.erase(at(0), at(holds ? 1 : 2));
}

void FormulaParser::call_input(std::size_t input, std::string_view name, std::size_t arguments) {
  read_arguments(name, arguments);
  steps_.push_back({.kind = Formula::Step::Kind::kInput, .arguments = arguments, .input = input});
}

void FormulaParser::expected(std::string_view what) const {
  throw FormulaSyntaxError(
      fmt::format("the formula needs {} at {}", what, rest_.empty() ? "its end" : excerpt(rest_)));
}

void FormulaParser::read_operation(std::size_t level) {
  if (level == kOperators.size()) return read_operand();
  read_operation(level + 1);
  for (const auto& signs = kOperators[level];;) {
    const auto sign = std::ranges::find_if(signs, [&](std::string_view s) { return take(s); });
    if (sign == signs.end()) return;
    read_operation(level + 1);
    apply(*find_math_function(*sign));
  }
}

void FormulaParser::read_operand() {
  if (++depth_ > kDeepest)
    throw FormulaSyntaxError(fmt::format("the formula is nested more than {} deep", kDeepest));
  const bool is_mathematics = precedence_ == Precedence::kMathematics;
  if (const bool minus = take("-"); minus || take("!")) {
    read_operand();
    apply(*find_math_function(minus ? "-x" : "!x"));
  } else if (is_mathematics && take("+")) {
    read_operand();
  } else {
    read_primary();
    if (is_mathematics && take("^")) read_exponent();
  }
  --depth_;
}

void FormulaParser::read_primary() {
  if (take("(")) {
    read_operation(0);
    if (!take(")")) expected("a )");
  } else if (!rest_.empty() && starts_name(rest_[0])) {
    std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_in_name));
    skip(name.size());
    vocabulary_.resolve(std::move(name), *this);
  } else {
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc{}) expected("a value");
    skip(end - rest_.data());
    push_number(number);
  }
}

/// A square becomes a product, which is many times faster than pow(). Scripts do not come here,
/// and so keep the rounding that LAMMPS has.
void FormulaParser::read_exponent() {
  read_operand();
  const bool is_square = is_number(steps_.back()) && steps_.back().number == 2;
  if (is_square) steps_.pop_back();
  apply(*find_math_function(is_square ? "^2" : "^"));
}

std::vector<std::size_t> FormulaParser::read_arguments(std::string_view name, std::size_t count) {
  std::vector<std::size_t> starts;
  while (starts.size() < count) {
    starts.push_back(steps_.size());
    read_operation(0);
    if (!take(starts.size() < count ? "," : ")"))
      throw FormulaSyntaxError(fmt::format("{} takes {} value(s)", name, count));
  }
  return starts;
}

/// A function of known numbers is replaced by its result. If that is undefined the step stays,
/// because it is an error only once the formula is evaluated.
void FormulaParser::apply(const MathFunction& function) {
  const auto last = std::span(steps_).last(function.arguments);
  if (std::ranges::all_of(last, is_number)) {
    std::array<Operand, MathFunction::kMostArguments> known;
    for (std::size_t k = 0; k < last.size(); ++k) known[k].number = last[k].number;
    const Operands arguments(known.data(), last.size());
    if (const double result = function(arguments); !is_undefined(result, arguments)) {
      steps_.resize(steps_.size() - last.size());
      return push_number(result);
    }
  }
  steps_.push_back({.kind = Formula::Step::Kind::kFunction,
                    .arguments = function.arguments,
                    .function = &function});
}

}  // namespace loup
