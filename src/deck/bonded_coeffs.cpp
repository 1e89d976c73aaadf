#include "deck/bonded_coeffs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "deck/potential_keys.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

class CoeffReader {
 public:
  CoeffReader(BondedKind kind, std::string_view units) : kind_(kind), units_(units) {
    for (const BondedStylePointer& style : bonded_styles()) {
      if (style->kind != kind) continue;
      names_.push_back(style->name);
      for (const std::string& key : keys_of(*style)) style_of_key_.emplace(key, style->name);
    }
    names_.emplace_back("formula");
    for (const char* key : {"energy", "parameters"}) style_of_key_.emplace(key, "formula");
  }

  [[nodiscard]] std::vector<std::string> keys_with(std::vector<std::string> keys) const {
    keys.emplace_back("style");
    for (const auto& [key, style] : style_of_key_) keys.push_back(key);
    return keys;
  }

  static BondedCoeff defaults_of(BondedStylePointer style) {
    BondedCoeff coeff{std::move(style)};
    for (const Parameter& parameter : coeff.style->parameters)
      coeff.values.push_back(parameter.fallback);
    return coeff;
  }

  /// Overrides what the table gives. A new style starts from nothing.
  void read(Section& table, const Section& parent, BondedCoeff& coeff) const {
    const std::string name = table.find<std::string>("style").value_or(coeff.name());
    table.place_of(name, names_, "style");
    const std::vector<std::string> keys = name == "formula"
                                              ? std::vector<std::string>{"energy", "parameters"}
                                              : keys_of(*find_bonded_style(kind_, name));
    for (const auto& [key, style] : style_of_key_) {
      if (table.has(key) && std::ranges::count(keys, key) == 0)
        table.fail(key, fmt::format("goes with style = \"{}\"", style));
    }
    if (name == "formula" && (name != coeff.name() || table.has("energy"))) {
      coeff = defaults_of(read_formula_style(table));
    } else if (name != coeff.name()) {
      coeff = defaults_of(find_bonded_style(kind_, name));
    }
    if (coeff.style->is_table() && (table.has("file") || table.has("keyword")) &&
        !leaves_keyword_to_coeffs(table))
      coeff.table = read_potential_table(table, parent, units_);
    if (name != "formula") return read_values(table, coeff);
    if (!table.has("parameters")) return;
    Section listed = table.table("parameters");
    listed.allow(names_of(coeff.style->parameters));
    read_values(listed, coeff);
  }

 private:
  static std::vector<std::string> keys_of(const BondedStyle& style) {
    return style.is_table() ? std::vector<std::string>{"file", "keyword"}
                            : names_of(style.parameters);
  }

  static void read_values(Section& table, BondedCoeff& coeff) {
    for (std::size_t k = 0; k < coeff.values.size(); ++k) {
      const Parameter& parameter = coeff.style->parameters[k];
      coeff.values[k] =
          table.find<double>(parameter.name, range_of(parameter)).value_or(coeff.values[k]);
    }
  }

  [[nodiscard]] BondedStylePointer read_formula_style(Section& table) const {
    BondedStyle style{kind_, "formula"};
    const std::vector<std::string> own = own_parameter_names(table, style.energy_inputs());
    for (const std::string& name : own) style.parameters.push_back({name});
    style.compile(read_energy(table, style.energy_inputs(), own, style.energy));
    return std::make_shared<const BondedStyle>(std::move(style));
  }

  BondedKind kind_;
  std::string_view units_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> style_of_key_;  // the first that has it
};

void require_complete(const Section& table, const BondedCoeff& coeff, std::int64_t type) {
  const BondedStyle& style = *coeff.style;
  if (style.is_table() && !coeff.table) table.fail_missing("file", "\"bond.table\"");
  for (std::size_t k = 0; k < coeff.values.size(); ++k) {
    const std::string& key = style.parameters[k].name;
    if (style.name == "fene" && key == "length" && !(coeff.values[k] > 0)) {
      table.fail(
          "length",
          "is missing; a fene bond needs the length that it cannot reach, as in length = 1.5");
    }
    if (is_given(coeff.values[k]) || (style.name == "harmonic" && key == "length")) continue;
    if (style.is_named())
      table.fail_missing(key, key == "k" ? "30" : key == "theta0" ? "120" : "1");
    table.fail("parameters", fmt::format("has no {} for type {}", key, type + 1));
  }
  try {
    coeff.check();
  } catch (const InputError& error) {
    table.fail(
        "", fmt::format("{} type {}: {}", kBondedKinds[style.kind].name, type + 1, error.what()));
  }
}

}  // namespace

void read_bonded_coeffs(Section& table, BondedKind kind, const StartFile& start,
                        const std::set<std::int64_t>& types,
                        const std::vector<std::string>& other_keys, Physics& physics) {
  const std::string_view name = kBondedKinds[kind].name, plural = kBondedKinds[kind].plural;
  const CoeffReader reader(kind, physics.units.name);
  std::vector<std::string> keys = reader.keys_with(other_keys);
  keys.emplace_back("coeff");
  table.allow(keys);
  if (types.empty()) {
    table.fail("", fmt::format("[{0}] has no {0} to act on; the system has none{1}", plural,
                               kind == kBonds ? ", or all are constraints" : ""));
  }
  const std::vector<BondedCoeff>& of_file = start.bonded[kind];
  const auto has_in_file = [&](std::int64_t type) {
    return type < std::ssize(of_file) && of_file[type].style;
  };
  const bool is_earlier_run = start.is_earlier_run && has_in_file(*types.begin());
  if (!start.lost_styles[kind].empty() && !table.has("style") && !table.has("coeff")) {
    table.fail("style", fmt::format("is missing; the earlier run had the style {}, which a start "
                                    "file does not hand on",
                                    start.lost_styles[kind]));
  }
  const BondedCoeff before = is_earlier_run
                                 ? of_file[*types.begin()]
                                 : CoeffReader::defaults_of(find_bonded_style(kind, "harmonic"));
  BondedCoeff common = before;
  reader.read(table, table, common);
  const bool deck_comes_first = is_earlier_run && common != before;
  if (deck_comes_first && std::ranges::any_of(types, [&](std::int64_t type) {
        return type >= std::ssize(of_file) || of_file[type] != before;
      })) {
    table.fail("", fmt::format("the {} types of the earlier run differ, so change each with a "
                               "[[{}.coeff]]",
                               name, plural));
  }
  std::vector<BondedCoeff>& coeffs = physics.bonded[kind];
  bool file_comes_first = false;
  for (const std::int64_t type : types) {
    coeffs[type] = !deck_comes_first && has_in_file(type) ? of_file[type] : common;
    file_comes_first |= coeffs[type] != common;
  }
  for (const std::string& key : reader.keys_with({})) {
    if (!file_comes_first || !table.has(key)) continue;
    table.warn(
        key,
        fmt::format("the start file's own values come first; [[{}.coeff]] overrides them", plural));
  }
  std::set<std::int64_t> seen;
  for (Section& coeff : table.tables("coeff")) {
    coeff.allow(reader.keys_with({"type"}));
    const std::int64_t type = coeff.require<std::int64_t>("type", "2", {1}) - 1;
    if (!types.contains(type)) {
      coeff.fail("type", fmt::format("the system has no {} of {} type {}",
                                     kind == kBonds ? "springs" : plural, name, type + 1));
    }
    if (!seen.insert(type).second)
      coeff.fail("type", fmt::format("this type already has a [[{}.coeff]]", plural));
    reader.read(coeff, table, coeffs[type]);
  }
  for (const std::int64_t type : types) require_complete(table, coeffs[type], type);
}

}  // namespace loup::deck
