#include "deck/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/suggest.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

std::string describe(std::string_view kind, Range range, double value) {
  if (value <= 0 && range.low > 0 && range.low < 1) return fmt::format("{} above 0", kind);
  if (value < range.low) return fmt::format("{} of at least {:g}", kind, range.low);
  if (value > range.high && std::isfinite(value)) {
    return fmt::format("{} of at most {:g}", kind, range.high);
  }
  return std::string(kind);
}

std::string text_of(const Document::Record& record) {
  std::string text = record.lines;
  for (const Document::Record& table : record.tables) {
    text += fmt::format("\n{}\n{}", table.header, text_of(table));
  }
  return text;
}

}  // namespace

std::string Document::resolved() const { return text_of(top); }

Section::Section(const toml::table& table, Document& document)
    : table_(table), document_(document), record_(&document.top) {}

/// `number` counts the tables of a list from 1, and is 0 for a plain table.
Section::Section(const toml::table& table, const Section& parent, std::string_view key,
                 std::size_t number)
    : table_(table), document_(parent.document_), record_(&parent.record_->tables.emplace_back()) {
  const std::string name = fmt::format("{}{}", parent.name_, key);
  record_->header = number > 0 ? fmt::format("[[{}]]", name) : fmt::format("[{}]", name);
  name_ = name + ".";
  prefix_ = fmt::format("{}{}.", parent.prefix_, key);
  if (number > 0) prefix_ += fmt::format("{}.", number);
}

void Section::allow(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : table_) {
    if (std::find(keys.begin(), keys.end(), key.str()) != keys.end()) continue;
    throw InputError(fmt::format("{}: unknown key {}{}: {}", place("", &value), prefix_, key.str(),
                                 suggest(key.str(), keys)));
  }
}

std::size_t Section::place_of(const std::string& word, const std::vector<std::string>& choices,
                              std::string_view key) const {
  const auto found = std::find(choices.begin(), choices.end(), word);
  if (found == choices.end()) {
    fail(key, fmt::format("unknown value \"{}\": {}", word, suggest(word, choices)));
  }
  return found - choices.begin();
}

Section Section::table(std::string_view key) {
  static const toml::table empty;
  const toml::node* node = table_.get(key);
  if (node != nullptr && !node->is_table()) {
    fail(key, fmt::format("must be one table, under the header [{0}{1}] or as {1} = {{ ... }}",
                          name_, key));
  }
  return {node != nullptr ? *node->as_table() : empty, *this, key, 0};
}

std::vector<Section> Section::tables(std::string_view key) {
  std::vector<Section> sections;
  const toml::node* node = table_.get(key);
  if (node == nullptr || (node->is_array() && node->as_array()->empty())) return sections;
  if (!node->is_array_of_tables()) {
    fail(key, fmt::format("must be a list of tables, each under the header [[{}{}]]", name_, key));
  }
  for (const toml::node& item : *node->as_array()) {
    sections.push_back({*item.as_table(), *this, key, sections.size() + 1});
  }
  return sections;
}

bool Section::is_overridden(const toml::node& value) const {
  return !value.source().path || *value.source().path != document_.path.string();
}

std::string Section::place(std::string_view key, const toml::node* node) const {
  if (node == nullptr) node = table_.get(key);
  const toml::node& at = node != nullptr ? *node : table_;
  std::string text = document_.path.string();
  if (!is_overridden(at)) {
    if (node != nullptr || !prefix_.empty()) text += fmt::format(":{}", at.source().begin.line);
  } else if (node != nullptr) {
    text += " with --set";
  }
  return key.empty() ? text : fmt::format("{}: {}{}", text, prefix_, key);
}

void Section::fail(std::string_view key, std::string_view message) const {
  throw InputError(fmt::format("{}: {}", place(key), message));
}

void Section::fail_missing(std::string_view key, std::string_view example) const {
  fail(key, fmt::format("is missing; give it as in {} = {}", key, example));
}

void Section::fail_at(const toml::node& node, std::string_view key, std::string_view wanted) const {
  std::ostringstream found;
  if (node.is_floating_point()) {
    found << fmt::format("{}", **node.as_floating_point());
  } else if (node.is_string()) {
    found << to_toml(**node.as_string());
  } else if (node.is_value()) {
    node.visit([&](const auto& value) { found << value; });
  } else {
    found << (node.is_array() ? "a list" : "a table");
  }
  throw InputError(fmt::format("{}: must be {}, not {}", place(key, &node), wanted, found.str()));
}

void Section::warn(std::string_view key, std::string_view message) const {
  document_.warnings.push_back(fmt::format("{}: {}", place(key), message));
}

void Section::record_text(std::string_view key, const std::string& text) {
  record_->lines += fmt::format("{} = {}\n", key, text);
  if (std::find(may_change_.begin(), may_change_.end(), key) == may_change_.end()) {
    document_.settings.emplace_back(prefix_ + std::string(key), text);
  }
}

void Section::convert(const toml::node& node, std::string_view key, Range range,
                      double& value) const {
  if (!node.is_number()) fail_at(node, key, "a number");
  value = node.is_integer() ? static_cast<double>(**node.as_integer()) : **node.as_floating_point();
  if (!std::isfinite(value)) fail_at(node, key, "a finite number");
  if (value < range.low || value > range.high)
    fail_at(node, key, describe("a number", range, value));
}

void Section::convert(const toml::node& node, std::string_view key, Range range,
                      std::int64_t& value) const {
  constexpr std::string_view kWanted = "a whole number";
  double number = 0;
  if (node.is_number()) convert(node, key, {}, number);
  if (!node.is_number() || number != std::floor(number)) fail_at(node, key, kWanted);
  if (!node.is_integer()) range = {std::max(range.low, -9e18), std::min(range.high, 9e18)};
  if (number < range.low || number > range.high)
    fail_at(node, key, describe(kWanted, range, number));
  value = node.is_integer() ? **node.as_integer() : static_cast<std::int64_t>(number);
}

void Section::convert(const toml::node& node, std::string_view key, Range /*range*/,
                      bool& value) const {
  if (!node.is_boolean()) fail_at(node, key, "true or false");
  value = **node.as_boolean();
}

void Section::convert(const toml::node& node, std::string_view key, Range /*range*/,
                      std::string& value) const {
  if (!node.is_string()) fail_at(node, key, "a word in quotes");
  value = **node.as_string();
  if (value.empty() || std::any_of(value.begin(), value.end(),
                                   [](unsigned char c) { return c < ' ' || c == 127; })) {
    throw InputError(place(key, &node) + ": must not be empty or hold control characters");
  }
}

std::string Section::to_toml(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string Section::to_toml(const std::string& value) {
  std::string text = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\') text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace loup::deck
