#include "deck/overrides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <sstream>
#include <vector>

#include "core/suggest.hpp"
#include "deck/tables.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

[[noreturn]] void fail(const std::string& assignment, std::string_view message) {
  throw InputError(fmt::format("--set {}: {}", assignment, message));
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Whether the text is UTF-8 without control characters, which is what TOML asks of a comment.
bool is_plain_text(const std::string& text) {
  try {
    return toml::parse("# " + text).empty();
  } catch (const toml::parse_error&) {
    return false;
  }
}

/// A table whose only key is "value".
toml::table parse_value(const std::string& assignment, const std::string& text) {
  if (text.empty()) fail(assignment, "the value is missing");
  try {
    toml::table parsed = toml::parse("value = " + text, std::string_view("--set"));
    if (parsed.size() == 1) return parsed;
    fail(assignment, "give one value");
  } catch (const toml::parse_error& error) {
    if (text.find_first_of("[{\"'") == 0)
      fail(assignment, fmt::format("{}{}", error.description(),
                                   text.find_first_of("\"'") == std::string::npos
                                       ? "; words in a list or table need quotes, which a shell "
                                         "removes unless the whole is in '...'"
                                       : ""));
    if (text.size() > 1 && text[0] == '.' &&
        text.find_first_not_of("0123456789", 1) == std::string::npos)
      return parse_value(assignment, '0' + text);
    if (!is_plain_text(text)) fail(assignment, "the value is not plain UTF-8 text");
    return toml::table{{"value", text}};
  }
}

/// The table that `part` names. The number after the last one adds a table.
toml::table& pick(toml::array& tables, const std::string& list, const std::string& part,
                  const std::string& assignment) {
  std::vector<std::string> choices;
  for (toml::node& item : tables) {
    const std::string number = std::to_string(choices.size() + 1);
    const toml::table& table = *item.as_table();
    const std::string name =
        table["name"].value_or(list == "analysis" ? table["style"].value_or(number) : number);
    if (part == name || part == number) return *item.as_table();
    choices.push_back(name);
  }
  if (part == std::to_string(tables.size() + 1)) return tables.emplace_back<toml::table>();
  fail(assignment, fmt::format("there is no {} \"{}\"; the choices are {}", list, part,
                               fmt::join(choices, ", ")));
}

/// Puts "variables" before the bare name of a variable. A variable that the deck does not define
/// is refused, since nothing could use it.
void route_to_variable(const toml::table& deck, std::vector<std::string>& path,
                       const std::string& assignment) {
  std::vector<std::string> names;
  if (const toml::table* variables = deck["variables"].as_table()) {
    for (const auto& [name, value] : *variables) names.emplace_back(name.str());
  }
  const auto is_variable = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0;
  };
  const std::vector<std::string>& keys = top_level_keys();
  if (path[0] == "variables") {
    if (path.size() == 1) fail(assignment, "set one variable at a time, as in T=0.7");
    if (is_variable(path[1])) return;
    fail(assignment,
         fmt::format("the deck has no variable {}: {}", path[1],
                     names.empty() ? "define it under [variables]" : suggest(path[1], names)));
  }
  if (path.size() > 1 || names.empty() || std::ranges::count(keys, path[0]) > 0) return;
  if (!is_variable(path[0])) {
    names.insert(names.end(), keys.begin(), keys.end());
    fail(assignment,
         fmt::format("the deck has no variable or key {}: {}", path[0], suggest(path[0], names)));
  }
  path.insert(path.begin(), "variables");
}

}  // namespace

void apply_override(toml::table& deck, const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) fail(assignment, "give KEY=VALUE, as in system.density=0.9");
  std::vector<std::string> path;
  std::istringstream parts(assignment.substr(0, equals) + '.');
  for (std::string part; std::getline(parts, part, '.');) {
    if (path.emplace_back(trimmed(part)).empty()) fail(assignment, "the key has an empty part");
  }
  if (path.size() > 8) fail(assignment, "the key has too many parts");
  route_to_variable(deck, path, assignment);

  toml::table* table = &deck;
  for (std::size_t k = 0; k + 1 < path.size(); ++k) {
    const std::string& name = path[k];
    const bool picks = k + 2 < path.size();
    if (!table->contains(name) && picks && path[k + 1] == "1") {
      table->insert(name, toml::array{toml::table{}});
    }
    toml::node& node = table->emplace<toml::table>(name).first->second;
    if (node.is_table()) {
      table = node.as_table();
    } else if (!node.is_array_of_tables()) {
      fail(assignment, fmt::format("{} is a value, not a table; set all of it", name));
    } else if (picks) {
      table = &pick(*node.as_array(), name, path[++k], assignment);
    } else if (std::isdigit(static_cast<unsigned char>(path.back()[0])) != 0) {
      fail(assignment,
           fmt::format(
               "set one key of it, as in {0}.{1}.KEY=VALUE, or the whole list, as in {0}=[{{...}}]",
               name, path.back()));
    } else if (node.as_array()->size() == 1) {
      table = node.as_array()->front().as_table();
    } else {
      fail(assignment,
           fmt::format("say which {0}, by name or number, as in {0}.1.{1}", name, path.back()));
    }
  }
  toml::table parsed = parse_value(assignment, trimmed(assignment.substr(equals + 1)));
  table->insert_or_assign(path.back(), std::move(*parsed.get("value")));
}

}  // namespace loup::deck
