#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "deck/tables.hpp"
#include "formula/spelling.hpp"

namespace loup::deck {
namespace {

void check_variable_name(const Section& table, const std::string& name) {
  if (name.empty() || !starts_name(name[0]) || !std::ranges::all_of(name, is_in_name))
    table.fail(name, "a name holds only letters, digits and _, and does not start with a digit");
  if (is_reserved_name(name))
    table.fail(name, fmt::format("formulas have their own {}; choose another name", name));
  if (std::ranges::count(top_level_keys(), name) > 0) {
    table.fail(name,
               fmt::format("--set {} means the deck's own key of that name; choose another", name));
  }
}

/// The first variable in the formula of `name` that is not among `done`; empty if there is none.
std::string first_missing(const Section& table, const std::string& name,
                          const std::set<std::string>& done) {
  // The dot keeps a number such as 1.e3 in one piece.
  const auto is_in_word = [](char c) { return is_in_name(c) || c == '.'; };
  const std::string text = table.node(name)->value_or(std::string());
  for (auto at = text.begin(); at != text.end();) {
    const auto first = std::find_if(at, text.end(), is_in_word);
    at = std::find_if_not(first, text.end(), is_in_word);
    std::string word(first, at);
    if (table.has(word) && !done.contains(word)) return word;
  }
  return {};
}

/// The names, each after those that its formula uses.
std::vector<std::string> in_order_of_use(const Section& table,
                                         const std::vector<std::string>& names) {
  std::vector<std::string> order;
  std::set<std::string> done;
  for (const std::string& name : names) {
    // Each variable in the chain waits for the next.
    for (std::vector<std::string> chain{name}; !done.contains(name);) {
      const std::string next = first_missing(table, chain.back(), done);
      if (next.empty()) {
        done.insert(order.emplace_back(chain.back()));
        chain.pop_back();
      } else if (const auto cycle = std::ranges::find(chain, next); cycle != chain.end()) {
        table.fail(next, fmt::format("depends on itself: {} -> {}",
                                     fmt::join(cycle, chain.end(), " -> "), next));
      } else {
        chain.push_back(next);
      }
    }
  }
  return order;
}

Variable read_variable(const Section& table, const std::string& name) {
  Variable variable{table.peek<double>(name).value_or(0), table.place(name)};
  const toml::node& node = *table.node(name);
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  const auto whole = node.value_exact<std::int64_t>().value_or(0);
  if (whole > kLargestExact || whole < -kLargestExact)
    table.fail(name, "has more digits than a formula keeps; write it where it is used");
  if (node.is_string()) variable.overrides = table.document().formulas.at(&node).overrides;
  if (table.is_from_command_line(node)) variable.overrides.insert(name);
  return variable;
}

}  // namespace

void read_variables(Section table) {
  const std::vector<std::string> names = table.keys();
  Variables& variables = table.document().variables;
  for (const std::string& name : names) {
    check_variable_name(table, name);
    variables[name] = {};  // so that the hint for a misspelt name can offer any of them
  }
  for (const std::string& name : in_order_of_use(table, names))
    variables[name] = read_variable(table, name);
  // A resume is judged by the values of the keys, wherever they have come from.
  table.let_change(names);
  for (const std::string& name : names) table.record(name, variables[name].value);
}

void warn_of_unused_overrides(Document& document) {
  for (const auto& [name, variable] : document.variables) {
    if (variable.overrides.contains(name) && !document.is_override_used(name, ""))
      document.warnings.push_back(variable.place + ": changes nothing, since no key uses it");
  }
}

}  // namespace loup::deck
