// The part of Section that reads formulas.

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "deck/section.hpp"
#include "loup/error.hpp"

namespace loup::deck {

bool Document::is_override_used(const std::string& variable, std::string_view table) const {
  return std::ranges::any_of(formulas, [&](const auto& entry) {
    const FormulaUse& use = entry.second;
    return use.table != "variables." && use.table.starts_with(table) &&
           use.overrides.contains(variable);
  });
}

DeckFormula Section::compile(const toml::node& node, std::string_view key,
                             const std::vector<std::string>& inputs) const {
  const std::string& text = **node.as_string();
  DeckFormula compiled{Formula()};
  FormulaUse use{name_};
  try {
    compiled = compile_formula(text, document_.variables, inputs);
    // Without inputs there is nothing to read, and this says whether the formula has a value.
    if (!compiled.formula.uses_inputs())
      use.value = compiled.formula.evaluate(nullptr).number + 0.0;  // which turns -0 into 0
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: must be {}, not {}: {}", place(key, &node),
                                 inputs.empty() ? "a number" : "a number or a formula",
                                 excerpt(text), error.what()));
  }
  for (const auto& [name, variable] : compiled.variables)
    use.overrides.insert(variable.overrides.begin(), variable.overrides.end());
  // A key may be read more than once, and is to give one warning.
  const bool is_new = document_.formulas.insert_or_assign(&node, std::move(use)).second;
  if (is_new && compiled.uses_log) {
    document_.warnings.push_back(
        place(key, &node) + ": log is the logarithm to base 10; write ln or log10 to be clear");
  }
  return compiled;
}

std::optional<double> Section::number_in(const toml::node& node) const {
  if (node.is_integer()) return static_cast<double>(**node.as_integer());
  if (node.is_floating_point()) return **node.as_floating_point();
  const auto use = document_.formulas.find(&node);
  return use != document_.formulas.end() ? use->second.value : std::nullopt;
}

Section::ReadFormula Section::read_formula(const toml::node& node, std::string_view key,
                                           const std::vector<std::string>& inputs,
                                           Range range) const {
  if (node.is_string()) {
    DeckFormula compiled = compile(node, key, inputs);
    if (compiled.formula.uses_inputs()) {
      std::string text = compiled.formula.text();
      std::ranges::replace_if(text, is_space, ' ');  // a record is one line
      return {std::move(compiled.formula), to_toml(text), std::move(compiled.variables)};
    }
  }
  const double number = checked_number(node, key, range);
  return {Formula(number), to_toml(number)};
}

void Section::record_formula(std::string_view key, const std::string& text,
                             const Variables& variables) {
  std::string values;
  for (const auto& [name, variable] : variables)
    values += fmt::format("{} {} = {}", values.empty() ? " with" : ",", name, variable.value);
  record_text(key, text, values);
}

std::optional<Formula> Section::find_formula(std::string_view key,
                                             const std::vector<std::string>& inputs, Range range) {
  if (!has(key)) return {};
  ReadFormula read = read_formula(*node(key), key, inputs, range);
  record_formula(key, read.as_toml, read.variables);
  return std::move(read.formula);
}

std::optional<std::vector<Formula>> Section::find_formulas(std::string_view key,
                                                           const std::vector<std::string>& inputs,
                                                           Range range) {
  if (!has(key)) return {};
  if (!has_list(key)) fail_at(*node(key), key, "a list in square brackets");
  std::vector<Formula> formulas;
  std::string text;
  Variables variables;
  for (const toml::node& item : *node(key)->as_array()) {
    ReadFormula read = read_formula(item, key, inputs, range);
    formulas.push_back(std::move(read.formula));
    text += (text.empty() ? "" : ", ") + read.as_toml;
    variables.merge(read.variables);
  }
  record_formula(key, "[" + text + "]", variables);
  return formulas;
}

}  // namespace loup::deck
