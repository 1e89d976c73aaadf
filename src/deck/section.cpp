#include "deck/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "core/archive_items.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"
#include "deck/tables.hpp"
#include "formula/spelling.hpp"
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

bool is_plain_number(const std::string& text) {
  double number = 0;
  const char* end = text.data() + text.size();
  return !text.empty() && !starts_name(text[0]) &&
         std::from_chars(text.data(), end, number).ptr == end;
}

/// A formula such as 0.3 / 0.1 misses its whole number by a rounding error, which this takes away.
double without_rounding_error(double number) {
  const double nearest = std::round(number);
  const double tolerance = std::min(1e-14 * std::abs(nearest), 1e-3);
  return std::abs(number - nearest) <= tolerance ? nearest : number;
}

std::string text_of(const Document::Record& record) {
  std::string text = record.lines;
  for (const Document::Record& table : record.tables) {
    text += fmt::format("\n{}\n{}", table.header, text_of(table));
  }
  return text;
}

}  // namespace

void Document::Record::state(Archive& archive) { archive_items(archive, header, lines, tables); }

std::string Document::resolved() const { return text_of(top); }

Section::Section(const toml::table& table, Document& document)
    : table_(table), document_(document), record_(&document.top) {
  if (has("variables")) read_variables(this->table("variables"));
}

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

std::vector<std::string> Section::keys() const {
  std::vector<std::string> names;
  names.reserve(table_.size());
  for (const auto& [key, value] : table_) names.emplace_back(key.str());
  return names;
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

bool Section::is_from_command_line(const toml::node& value) const {
  return !value.source().path || *value.source().path != document_.path.string();
}

bool Section::is_overridden(const toml::node& value) const {
  if (is_from_command_line(value)) return true;
  if (const toml::array* list = value.as_array()) {
    return std::any_of(list->begin(), list->end(),
                       [&](const toml::node& item) { return is_overridden(item); });
  }
  const auto use = document_.formulas.find(&value);
  return use != document_.formulas.end() &&
         std::ranges::any_of(use->second.overrides, [&](const std::string& variable) {
           return !document_.is_override_used(variable, "stage.");
         });
}

bool Section::is_same(const toml::node* ours, const toml::node* theirs) const {
  if (ours == nullptr || theirs == nullptr) return ours == theirs;
  if (ours->is_string() || theirs->is_string()) {
    if (number_in(*ours) || number_in(*theirs)) return number_in(*ours) == number_in(*theirs);
  }
  if (ours->type() != theirs->type()) return false;
  if (const toml::array* list = ours->as_array()) {
    return std::equal(list->begin(), list->end(), theirs->as_array()->begin(),
                      theirs->as_array()->end(),
                      [&](const toml::node& a, const toml::node& b) { return is_same(&a, &b); });
  }
  if (const toml::table* table = ours->as_table()) {
    bool same = table->size() == theirs->as_table()->size();
    for (const auto& [key, value] : *table)
      same = same && is_same(&value, theirs->as_table()->get(key));
    return same;
  }
  return ours->visit([&]<class Node>(const Node& value) { return value == *theirs->as<Node>(); });
}

std::string Section::place(std::string_view key, const toml::node* node) const {
  if (node == nullptr) node = table_.get(key);
  const toml::node& at = node != nullptr ? *node : table_;
  std::string text = document_.path.string();
  if (!document_.origin.empty()) {
    text = document_.origin;
  } else if (!is_from_command_line(at)) {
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
  } else if (const auto value = node.is_string() ? number_in(node) : std::nullopt) {
    found << fmt::format("{}, which is {}", excerpt(**node.as_string()), *value);
  } else if (node.is_string()) {
    found << to_toml(**node.as_string());
  } else if (node.is_value()) {
    node.visit([&](const auto& other) { found << other; });
  } else {
    found << (node.is_array() ? "a list" : "a table");
  }
  throw InputError(fmt::format("{}: must be {}, not {}", place(key, &node), wanted, found.str()));
}

void Section::warn(std::string_view key, std::string_view message) const {
  document_.warnings.push_back(fmt::format("{}: {}", place(key), message));
}

void Section::record_text(std::string_view key, const std::string& text,
                          const std::string& remark) {
  record_->lines += fmt::format("{} = {}\n", key, text);
  if (std::find(may_change_.begin(), may_change_.end(), key) == may_change_.end()) {
    document_.settings.emplace_back(prefix_ + std::string(key), text + remark);
  }
}

std::filesystem::path Section::path_of(std::string_view key) const {
  std::filesystem::path path = document_.folder / peek<std::string>(key).value_or("");
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    fail(key, fmt::format("there is no file {}; the path is relative to the deck", path.string()));
  return path;
}

void Section::record_file(std::string_view key, const std::filesystem::path& path,
                          const std::string& content) {
  record_->lines +=
      fmt::format("{} = {}\n", key, to_toml(std::filesystem::absolute(path).string()));
  document_.settings.emplace_back(prefix_ + std::string(key), content);
  document_.file_contents.insert(content);
}

double Section::checked_number(const toml::node& node, std::string_view key, Range range) const {
  const std::optional<double> value = number_in(node);
  if (!value) fail_at(node, key, "a number");
  if (!std::isfinite(*value)) fail_at(node, key, "a finite number");
  if (*value < range.low || *value > range.high)
    fail_at(node, key, describe("a number", range, *value));
  return *value;
}

void Section::convert(const toml::node& node, std::string_view key, Range range,
                      double& value) const {
  if (const auto* text = node.as_string()) {
    if (is_plain_number(**text)) {
      throw InputError(fmt::format("{}: must be a number, not {}: only a formula needs quotes",
                                   place(key, &node), excerpt(**text)));
    }
    compile(node, key, {});
  }
  value = checked_number(node, key, range);
}

void Section::convert(const toml::node& node, std::string_view key, Range range,
                      std::int64_t& value) const {
  constexpr std::string_view kWanted = "a whole number";
  if (!node.is_number() && !node.is_string()) fail_at(node, key, kWanted);
  double number = 0;
  convert(node, key, {}, number);
  if (node.is_string()) number = without_rounding_error(number);
  if (number != std::floor(number)) fail_at(node, key, kWanted);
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
