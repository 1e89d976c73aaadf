#include "deck/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include "core/suggest.hpp"
#include "formula/parser.hpp"
#include "formula/spelling.hpp"

namespace loup::deck {
namespace {

/// The quantities of a run that some keys may depend on.
constexpr std::array<std::string_view, 7> kRunInputs{"time", "step", "progress", "x",
                                                     "y",    "z",    "r"};

bool is_pi(std::string_view name) { return name == "pi" || name == "PI"; }

class DeckVocabulary final : public Vocabulary {
 public:
  DeckVocabulary(const Variables& variables, const std::vector<std::string>& inputs,
                 DeckFormula& result)
      : variables_(variables), inputs_(inputs), result_(result) {}

  void resolve(std::string name, FormulaParser& parser) override {
    if (parser.take("(")) return call(name, parser);
    if (const auto input = std::ranges::find(inputs_, name); input != inputs_.end())
      return parser.push_input(input - inputs_.begin());
    if (is_pi(name)) return parser.push_number(std::numbers::pi);
    const auto variable = variables_.find(name);
    if (variable == variables_.end()) throw InputError(why_unknown(name));
    result_.variables.insert(*variable);
    parser.push_number(variable->second.value);
  }

 private:
  void call(const std::string& name, FormulaParser& parser) {
    if (const MathFunction* function = find_math_function(name)) {
      result_.uses_log = result_.uses_log || name == "log";
      return parser.call(*function);
    }
    std::vector<std::string> names = names_of(math_functions());
    std::erase_if(names, [](const std::string& n) { return !starts_name(n[0]) || n == "log"; });
    throw InputError(fmt::format("there is no function {}: {}", name, suggest(name, names)));
  }

  [[nodiscard]] std::string why_unknown(const std::string& name) const {
    if (std::ranges::count(kRunInputs, name) > 0)
      return fmt::format("this value cannot depend on {}", name);
    if (find_math_function(name) != nullptr)
      return fmt::format("{} is a function, and needs its arguments in brackets", name);
    std::vector<std::string> names = inputs_;
    for (const auto& [known, unused] : variables_) names.push_back(known);
    return fmt::format("there is no variable {}: {}", name,
                       names.empty() ? "define it under [variables]" : suggest(name, names));
  }

  const Variables& variables_;
  const std::vector<std::string>& inputs_;
  DeckFormula& result_;
};

}  // namespace

DeckFormula compile_formula(std::string_view text, const Variables& variables,
                            const std::vector<std::string>& inputs) {
  DeckFormula result{Formula()};
  DeckVocabulary vocabulary(variables, inputs, result);
  result.formula = FormulaParser::parse(text, Precedence::kMathematics, vocabulary);
  return result;
}

bool is_reserved_name(std::string_view name) {
  return is_pi(name) || std::ranges::count(kRunInputs, name) > 0 ||
         find_math_function(name) != nullptr;
}

}  // namespace loup::deck
