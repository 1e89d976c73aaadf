#include "lammps/language/formula.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>

#include "io/readers/text.hpp"
#include "lammps/fail.hpp"

namespace loup::lammps {
namespace {

using readers::excerpt;

constexpr int kDeepest = 100;
constexpr std::size_t kMostArguments = 8;

/// From the loosest to the tightest. All bind to the left, and a leading minus binds tighter still.
const std::vector<Words> kOperators{
    {"||", "|^"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}, {"^"}};

const std::map<std::string, double> kConstants{{"PI", std::numbers::pi},
                                               {"on", 1},
                                               {"true", 1},
                                               {"yes", 1},
                                               {"off", 0},
                                               {"false", 0},
                                               {"no", 0}};

bool is_in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

class Formula::Parser {
 public:
  Parser(std::string_view text, std::vector<Step>& steps) : rest_(text), steps_(steps) {
    operation(0);
    if (!readers::trim(rest_).empty()) expected("an operator");
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    fail("the formula needs {} {}", what, rest_.empty() ? "at its end" : "at " + excerpt(rest_));
  }

  bool take(std::string_view sign) {
    rest_ = readers::trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  /// The text up to the next `end`, which is skipped.
  std::string take_until(char end) {
    const std::size_t length = rest_.find(end);
    if (length == std::string_view::npos) fail("the formula lacks a {}", end);
    std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length + 1);
    std::erase_if(text, readers::is_space);
    return text;
  }

  void push(Reader read) { steps_.push_back({std::move(read)}); }
  void push(double number) {
    push([number](Session&) { return Value{number}; });
  }
  void apply(const MathFunction& math) { steps_.push_back({nullptr, &math}); }

  void operation(std::size_t level) {
    if (level == kOperators.size()) return operand();
    operation(level + 1);
    for (const Words& signs = kOperators[level];;) {
      const auto sign = std::ranges::find_if(signs, [&](const auto& s) { return take(s); });
      if (sign == signs.end()) return;
      operation(level + 1);
      apply(*find_math_function(*sign));
    }
  }

  void operand() {
    if (++depth_ > kDeepest) fail("the formula is nested more than {} deep", kDeepest);
    if (const bool minus = take("-"); minus || take("!")) {
      operand();
      apply(*find_math_function(minus ? "-x" : "!x"));
    } else if (take("(")) {
      operation(0);
      if (!take(")")) expected("a )");
    } else if (!rest_.empty() && is_in_name(rest_[0]) && rest_[0] > '9') {
      named();
    } else {
      double number = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
      if (error != std::errc{}) expected("a value");
      rest_.remove_prefix(end - rest_.data());
      push(number);
    }
    --depth_;
  }

  void named() {
    std::string name(rest_.begin(), std::ranges::find_if_not(rest_, is_in_name));
    rest_.remove_prefix(name.size());
    if (Reference::parse(name)) {
      while (take("[")) name += fmt::format("[{}]", take_until(']'));
      return push([reference = *Reference::parse(name)](Session& s) { return reference.read(s); });
    }
    if (take("(")) return call(name);
    if (take("[")) {
      if (!find_attribute(name)) fail("{} is not an attribute of atoms", excerpt(name));
      return push([read = find_attribute(name), index = take_until(']')](Session& session) {
        const std::size_t place = place_of_atom(index, session);
        return Value{read(session).at(place)};
      });
    }
    if (kConstants.contains(name)) return push(kConstants.at(name));
    Reader read = find_thermo_keyword(name);
    if (!read) read = find_attribute(name);
    if (!read) fail("the name {} is not supported in a formula", excerpt(name));
    push(std::move(read));
  }

  void call(const std::string& name) {
    if (const auto make = find_named_function(name)) {
      std::string arguments = take_until(')');
      std::ranges::replace(arguments, ',', ' ');
      return push(make(name, split(arguments)));
    }
    const MathFunction* math = find_math_function(name);
    if (math == nullptr) fail("the function {} is not supported", excerpt(name));
    for (std::size_t k = 1; k <= math->arguments; ++k) {
      operation(0);
      if (!take(k < math->arguments ? "," : ")"))
        fail("{} takes {} value(s)", name, math->arguments);
    }
    apply(*math);
  }

  std::string_view rest_;
  std::vector<Step>& steps_;
  int depth_ = 0;
};

Formula::Formula(std::string_view text) : text_(text) { Parser(text, steps_); }

Value Formula::evaluate(Session& session) const {
  std::vector<Value> stack;
  for (const Step& step : steps_) {
    if (step.read) {
      stack.push_back(step.read(session));
      continue;
    }
    const MathFunction& math = *step.math;
    if (math.deviate != MathFunction::kNone)
      stack.back() = draw(session, stack.back().number, math.deviate);
    const Value* arguments = &stack[stack.size() - math.arguments];
    const auto result_at = [&](std::size_t place) {
      std::array<double, kMostArguments> numbers{};
      for (std::size_t k = 0; k < math.arguments; ++k) numbers[k] = arguments[k].at(place);
      return math.function(numbers.data(), session);
    };
    std::size_t atoms = 0;
    for (std::size_t k = 0; k < math.arguments; ++k)
      atoms = std::max(atoms, arguments[k].each.size());
    Value result{atoms == 0 ? result_at(0) : 0, std::vector<double>(atoms)};
    for (std::size_t place = 0; place < atoms; ++place) result.each[place] = result_at(place);
    if (!std::isfinite(result.number)) {
      fail("the formula {} divides by 0, or leaves a function's range", excerpt(text_));
    }
    stack.resize(stack.size() - math.arguments);
    stack.push_back(std::move(result));
  }
  return std::move(stack.back());
}

double Formula::number(Session& session) const {
  const Value value = evaluate(session);
  if (!value.each.empty())
    fail("{} has a value for each atom; one number is needed", excerpt(text_));
  return value.number;
}

}  // namespace loup::lammps
