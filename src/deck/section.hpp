#pragma once

#include <toml++/toml.h>

#include <cstdint>

#include <filesystem>
#include <limits>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/suggest.hpp"
#include "deck/variables.hpp"
#include "stages/plan.hpp"

namespace loup::deck {

/// The numbers that a key accepts.
struct Range {
  double low = -std::numeric_limits<double>::max();
  double high = std::numeric_limits<double>::max();
};

/// Wide enough for SI values, and narrow enough that nothing computed from them overflows.
inline constexpr Range kPositive{1e-30, 1e30};
inline constexpr Range kNotNegative{0, 1e30};
inline constexpr Range kLength{1e-12, 1e12};
inline constexpr Range kStepCount{0, 4e18};

/// What is known of a formula once its key has been read.
struct FormulaUse {
  std::string table;                // as in its header, with a closing dot: "stage.thermostat."
  std::optional<double> value;      // unless it depends on inputs
  std::set<std::string> overrides;  // the variables set on the command line that it follows from
};

/// What all sections of one deck share: its name, its variables, and the record of what was read.
struct Document {
  struct Record {
    std::string header;
    std::string lines;
    std::list<Record> tables;  // those inside it

    void state(Archive& archive);
  };

  std::filesystem::path path;
  std::filesystem::path folder = path.parent_path();  // that its paths are relative to
  /// If the user has never seen its text, messages name this in place of a file and a line.
  std::string origin;
  /// Whether a program may add stages to it, which its analyses can then wait for.
  bool is_open = false;
  /// Lists of vectors that a program has given in place of text, by their keys in [system].
  std::map<std::string, std::span<const std::array<double, 3>>, std::less<>> arrays;
  std::set<std::string> file_contents;  // as record_file() has them
  Record top;
  Settings settings;
  std::vector<std::string> warnings;
  std::int64_t ids_per_copy = 0;  // the highest id before system.replicate; 0 without copies
  Variables variables;
  std::map<const toml::node*, FormulaUse> formulas;

  [[nodiscard]] std::string resolved() const;

  /// Whether a variable from the command line has gone into a key that has been read, in a table
  /// whose name starts with `table`. Use by another variable does not count.
  [[nodiscard]] bool is_override_used(const std::string& variable, std::string_view table) const;
};

/// One line in a table of alternatives, such as the shapes of a region.
template <class Reader>
struct Style {
  std::string name;
  std::vector<std::string> keys;
  Reader* read;
};

/// One table of a deck. It checks each value that is read, and records it for the resolved deck.
///
/// T is double, std::int64_t, bool or std::string, or a vector of these, nested to any depth.
/// A whole number may be written 1e6, and a real one 1. Either may be a formula in quotes.
class Section {
 public:
  /// The top level of a deck. It reads [variables] at once, since any other value may use them.
  Section(const toml::table& table, Document& document);

  /// Refuses all other keys. Call it first, so that a typo is not reported as a missing key.
  void allow(const std::vector<std::string>& keys) const;

  /// These keys may change when a run is resumed.
  void let_change(std::vector<std::string> keys) { may_change_ = std::move(keys); }

  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] bool has(std::string_view key) const { return table_.contains(key); }
  [[nodiscard]] bool has_list(std::string_view key) const { return table_[key].is_array(); }

  [[nodiscard]] bool has_lists(std::string_view key) const { return table_[key][0].is_array(); }
  [[nodiscard]] bool has_table(std::string_view key) const { return table_[key].is_table(); }

  /// Whether a value comes from --set or --vary, and not from the deck's text.
  [[nodiscard]] bool is_from_command_line(const toml::node& value) const;

  /// Whether the command line has set a value that has been read: either directly, or through a
  /// variable that no stage uses, and which therefore can only have been meant for such values.
  [[nodiscard]] bool is_overridden(const toml::node& value) const;

  /// For a value that may be of several types; null if the key is not there.
  [[nodiscard]] const toml::node* node(std::string_view key) const { return table_.get(key); }

  /// Whether both have the same list under `key`, or none. Formulas that have been read count as
  /// their values.
  [[nodiscard]] bool agrees_with(const Section& other, std::string_view key) const {
    const toml::array *ours = table_[key].as_array(), *theirs = other.table_[key].as_array();
    return is_same(ours, theirs) || (ours != nullptr && theirs != nullptr && *ours == *theirs);
  }

  /// Reads without recording, for a value that the caller records in another form.
  template <class T>
  [[nodiscard]] std::optional<T> peek(std::string_view key, Range range = {}) const {
    const toml::node* node = table_.get(key);
    if (node == nullptr) return {};
    T value{};
    convert(*node, key, range, value);
    return value;
  }

  template <class T>
  std::optional<T> find(std::string_view key, Range range = {}) {
    std::optional<T> value = peek<T>(key, range);
    if (value) record(key, *value);
    return value;
  }

  template <class T>
  T get(std::string_view key, T fallback, Range range = {}) {
    T value = peek<T>(key, range).value_or(std::move(fallback));
    record(key, value);
    return value;
  }

  /// For a key that earlier releases did not have, in a table that they had. At its default it
  /// stays out of the stored settings, so that their runs still resume.
  template <class T>
  T get_added(std::string_view key, const T& fallback, Range range = {}) {
    if (peek<T>(key, range).value_or(fallback) == fallback) may_change_.emplace_back(key);
    return get(key, fallback, range);
  }

  /// `example` shows a valid value.
  template <class T>
  T require(std::string_view key, std::string_view example, Range range = {}) {
    if (!has(key)) fail_missing(key, example);
    return *find<T>(key, range);
  }

  /// Reads a number, or a formula that may use `inputs` such as "time"; they are numbered in their
  /// order. One that uses none of them is checked against `range` and recorded as a plain number.
  /// Any other is recorded as its text, and in the settings with the values of its variables too.
  std::optional<Formula> find_formula(std::string_view key, const std::vector<std::string>& inputs,
                                      Range range = {});
  /// The same for a list, such as the components of a force.
  std::optional<std::vector<Formula>> find_formulas(std::string_view key,
                                                    const std::vector<std::string>& inputs,
                                                    Range range = {});

  /// The place of the key's word among `words`.
  template <class Words>
  std::size_t choose(std::string_view key, const Words& words, std::size_t fallback = 0) {
    const std::vector<std::string> choices(words.begin(), words.end());
    return place_of(get(key, choices[fallback]), choices, key);
  }
  std::size_t place_of(const std::string& word, const std::vector<std::string>& choices,
                       std::string_view key) const;

  /// The one of `styles` that `key` names. Allows its keys and the `shared` ones, and no others.
  template <class Styles>
  const auto& choose_style(std::string_view key, const Styles& styles,
                           std::vector<std::string> shared = {}) {
    const std::vector<std::string> names = names_of(styles);
    shared.emplace_back(key);
    if (!has(key)) {  // perhaps it is misspelt
      for (const auto& style : styles)
        shared.insert(shared.end(), style.keys.begin(), style.keys.end());
      allow(shared);
    }
    const auto& style = styles[place_of(require<std::string>(key, to_toml(names[0])), names, key)];
    shared.insert(shared.end(), style.keys.begin(), style.keys.end());
    allow(shared);
    return style;
  }

  /// A table that is not there reads as an empty one.
  Section table(std::string_view key);
  std::vector<Section> tables(std::string_view key);
  /// A table that is to be read as the one with this number, from 1, in the list `key`.
  Section as_item(const toml::table& table, std::string_view key, std::size_t number) {
    return {table, *this, key, number};
  }

  template <class T>
  void record(std::string_view key, const T& value) {
    record_text(key, to_toml(value));
  }

  /// The file that a key names, relative to the deck. It fails if there is none.
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  /// Records a file. In the settings, `content` stands in for its path, so a resumed run may find
  /// it elsewhere, but not changed.
  void record_file(std::string_view key, const std::filesystem::path& path,
                   const std::string& content);

  [[noreturn]] void fail(std::string_view key, std::string_view message) const;
  [[noreturn]] void fail_missing(std::string_view key, std::string_view example) const;
  void warn(std::string_view key, std::string_view message) const;

  /// "deck.toml:12: pair.cutoff"
  [[nodiscard]] std::string place(std::string_view key, const toml::node* node = nullptr) const;
  [[nodiscard]] Document& document() const { return document_; }

 private:
  struct ReadFormula {
    Formula formula;
    std::string as_toml;
    Variables variables;  // none if it has become a number
  };

  Section(const toml::table& table, const Section& parent, std::string_view key,
          std::size_t number);

  [[noreturn]] void fail_at(const toml::node& node, std::string_view key,
                            std::string_view wanted) const;
  [[nodiscard]] bool is_same(const toml::node* ours, const toml::node* theirs) const;

  /// `remark` goes into the settings, but not into the resolved deck.
  void record_text(std::string_view key, const std::string& text, const std::string& remark = "");
  void record_formula(std::string_view key, const std::string& text, const Variables& variables);

  /// Compiles the text in `node`, and enters it in Document::formulas.
  DeckFormula compile(const toml::node& node, std::string_view key,
                      const std::vector<std::string>& inputs) const;
  [[nodiscard]] ReadFormula read_formula(const toml::node& node, std::string_view key,
                                         const std::vector<std::string>& inputs, Range range) const;

  /// The value of a number, or of a compiled formula that has no inputs.
  [[nodiscard]] std::optional<double> number_in(const toml::node& node) const;
  /// The same, but it fails unless there is one within `range`.
  [[nodiscard]] double checked_number(const toml::node& node, std::string_view key,
                                      Range range) const;

  void convert(const toml::node& node, std::string_view key, Range range, double& value) const;
  void convert(const toml::node& node, std::string_view key, Range range,
               std::int64_t& value) const;
  void convert(const toml::node& node, std::string_view key, Range range, bool& value) const;
  void convert(const toml::node& node, std::string_view key, Range range, std::string& value) const;

  template <class T>
  void convert(const toml::node& node, std::string_view key, Range range,
               std::vector<T>& values) const {
    if (!node.is_array()) fail_at(node, key, "a list in square brackets");
    for (const toml::node& item : *node.as_array())
      convert(item, key, range, values.emplace_back());
  }

  static std::string to_toml(double value);
  static std::string to_toml(std::int64_t value) { return std::to_string(value); }
  static std::string to_toml(bool value) { return value ? "true" : "false"; }
  static std::string to_toml(const std::string& value);

  template <class T>
  static std::string to_toml(const std::vector<T>& values) {
    std::string text = "[";
    for (const T& value : values) text += (text.size() > 1 ? ", " : "") + to_toml(value);
    return text + "]";
  }

  const toml::table& table_;
  Document& document_;
  Document::Record* record_;
  std::string name_;    // as in its header, with a closing dot: "stage."
  std::string prefix_;  // as in --set: "stage.2."
  std::vector<std::string> may_change_;
};

}  // namespace loup::deck
