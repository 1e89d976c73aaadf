#include "lammps/language/formula.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <numbers>
#include <span>

#include "io/readers/text.hpp"
#include "lammps/language/names.hpp"
#include "lammps/session.hpp"

namespace loup::lammps {
namespace {

using readers::excerpt;

constexpr int kDeepest = 100;
constexpr std::size_t kMostArguments = 8;

/// From the loosest to the tightest. All bind to the left, and a leading minus binds tighter still.
const std::vector<Words> kOperators{
    {"||", "|^"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}, {"^"}};

const std::map<std::string, double> kConstants{
    {"PI", std::numbers::pi},
    {"version", 20250722},  // the release that loup follows
    {"on", 1},
    {"true", 1},
    {"yes", 1},
    {"off", 0},
    {"false", 0},
    {"no", 0}};

bool is_in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// A result that is too large is no error, since a later step may make it small again.
bool is_undefined(double result, std::span<const Value> arguments) {
  if (!std::isinf(result)) return std::isnan(result);
  return std::ranges::any_of(arguments, [](const Value& a) { return a.number == 0; }) &&
         std::ranges::all_of(arguments, [](const Value& a) { return std::isfinite(a.number); });
}

/// Only the branch that is taken is evaluated, unless the atoms differ in which that is.
Value choose(const std::vector<Formula>& parts, Session& session) {
  Value value = parts[0].evaluate(session);
  const auto branch = [&](std::size_t k) {
    return without_mistakes([&] { return parts[k].evaluate(session); });
  };
  if (value.each.empty()) return branch(value.number != 0 ? 1 : 2);
  const Value yes = branch(1), no = branch(2);
  for (std::size_t p = 0; p < value.each.size(); ++p)
    value.each[p] = (value.each[p] != 0 ? yes : no).at(p);
  return value;
}

}  // namespace

class Formula::Parser {
 public:
  Parser(std::string_view text, std::vector<Step>& steps, int depth)
      : rest_(text), steps_(steps), depth_(depth) {
    operation(0);
    if (!readers::trim(rest_).empty()) expected("an operator");
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    fail_for_words("the formula needs {} {}", what,
                   rest_.empty() ? "at its end" : "at " + excerpt(rest_));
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
    if (length == std::string_view::npos) fail_for_words("the formula lacks a {}", end);
    std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length + 1);
    std::erase_if(text, readers::is_space);
    return text;
  }

  void push(Reader read) { steps_.push_back({std::move(read)}); }
  /// Computes and forces between runs are those of the last step, ramps included.
  void push_from_system(Reader read) {
    push([read = std::move(read)](Session& session) {
      session.shell.note_reading();
      const Scoped as_in_run(session.shell.is_in_run, true);
      return read(session);
    });
  }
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
    if (++depth_ > kDeepest) fail_for_words("the formula is nested more than {} deep", kDeepest);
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
    // C_ID and F_ID name the value of one atom, for which c_ID and f_ID will do as well.
    const bool is_of_atom = name.starts_with("C_") || name.starts_with("F_");
    if (is_of_atom) name[0] = name[0] == 'C' ? 'c' : 'f';
    if (Reference::parse(name)) return reference(name, is_of_atom);
    if (take("(")) return call(name);
    if (take("[")) {
      if (!find_attribute(name)) refuse_name("attribute", name);
      return push_from_system(
          [read = find_attribute(name), index = take_until(']')](Session& session) {
            const auto place = place_of_atom(index, session);
            return Value{place ? read(session).at(*place) : 0};
          });
    }
    if (kConstants.contains(name)) return push(kConstants.at(name));
    Reader read = find_thermo_keyword(name);
    if (!read) read = find_attribute(name);
    if (!read) {
      const bool is_attribute = std::ranges::count(lammps_names("attribute"), name) > 0;
      refuse_name(is_attribute ? "attribute" : "thermo keyword", name);
    }
    push_from_system(std::move(read));
  }

  void reference(std::string word, bool is_of_atom) {
    while (take("[")) word += fmt::format("[{}]", take_until(']'));
    Reader read = [is_of_atom, parsed = *Reference::parse(word)](Session& session) {
      return is_of_atom ? Value{parsed.number(session)} : parsed.read(session);
    };
    if (word[0] == 'v' && !word.ends_with(']')) return push(std::move(read));
    push_from_system(std::move(read));
  }

  void ternary() {
    std::vector<Formula> parts;
    for (const char end : {',', ',', ')'}) {
      std::size_t at = 0;
      for (int open = 0; at < rest_.size(); ++at) {
        if (open == 0 && (rest_[at] == ',' || rest_[at] == ')')) break;
        open += static_cast<int>(rest_[at] == '(') - static_cast<int>(rest_[at] == ')');
      }
      if (at == rest_.size() || rest_[at] != end) fail_for_words("ternary takes 3 value(s)");
      parts.emplace_back(rest_.substr(0, at), depth_);
      rest_.remove_prefix(at + 1);
    }
    push([parts = std::move(parts)](Session& session) { return choose(parts, session); });
  }

  void call(const std::string& name) {
    if (name == "ternary") return ternary();
    if (const auto make = find_named_function(name)) {
      std::string arguments = take_until(')');
      std::ranges::replace(arguments, ',', ' ');
      Reader read = make(name, split(arguments));
      return name == "is_defined" ? push(std::move(read)) : push_from_system(std::move(read));
    }
    const MathFunction* math = find_math_function(name);
    if (math == nullptr) refuse_name("function", name);
    for (std::size_t k = 1; k <= math->arguments; ++k) {
      operation(0);
      if (!take(k < math->arguments ? "," : ")"))
        fail_for_words("{} takes {} value(s)", name, math->arguments);
    }
    apply(*math);
  }

  std::string_view rest_;
  std::vector<Step>& steps_;
  int depth_;
};

void refuse_name(std::string_view kind, const std::string& word) {
  const Words real = lammps_names(kind);
  Words supported = real;
  std::erase_if(supported, [&](const std::string& name) {
    if (kind == "attribute") return !find_attribute(name);
    if (kind == "thermo keyword") return !find_thermo_keyword(name);
    return name != "ternary" && find_math_function(name) == nullptr &&
           find_named_function(name) == nullptr;
  });
  refuse(fmt::format("the {}", kind), word, supported, real);
}

void Formula::compile() const {
  if (!steps_.empty()) return;
  std::vector<Step> steps;
  const Parser parser(text_, steps, depth_);
  steps_ = std::move(steps);
}

Value Formula::evaluate(Session& session) const {
  compile();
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
    if (is_undefined(result.number, {arguments, math.arguments})) {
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
    fail_for_words("{} has a value for each atom; one number is needed", excerpt(text_));
  return value.number + 0.0;  // which turns -0 into 0
}

}  // namespace loup::lammps
