#include "deck/pair_layer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "deck/controls.hpp"
#include "deck/potential_keys.hpp"
#include "formula/parser.hpp"
#include "loup/error.hpp"

namespace loup::deck {
namespace {

constexpr std::string_view kFormulaStyle = "formula";

TypePair to_type_pair(const Section& table, std::string_view key,
                      const std::vector<std::int64_t>& types, std::size_t type_count) {
  if (types.size() != 2) table.fail(key, "needs two type numbers, as in [1, 2]");
  const auto [low, high] = std::minmax(types[0], types[1]);
  if (high > static_cast<std::int64_t>(type_count))
    table.fail(key, fmt::format("there is no type {}; the system has {}", high, type_count));
  return {static_cast<int>(low - 1), static_cast<int>(high - 1)};
}

/// The keys that give values, in [pair] and in [[pair.coeff]] alike.
std::vector<std::string> value_keys(const PairStyle& style) {
  if (style.is_table()) return {"file", "keyword", "cutoff"};
  if (style.name == kFormulaStyle) return {"parameters", "cutoff"};
  std::vector<std::string> keys = style.value_names();
  if (!style.has_cutoff()) keys.pop_back();
  keys.emplace_back("parameters");
  return keys;
}

bool is_time(const std::string& name) {
  return std::ranges::count(Control::inputs_up_to(Control::kProgress), name) > 0;
}

}  // namespace

LayerTable::LayerTable(Section& table, const System& system, const StartFile* file,
                       std::string_view units, const std::vector<std::string>& other_keys) {
  std::vector<std::string> names{std::string(kFormulaStyle)};
  for (const PairStylePointer& style : pair_styles()) names.push_back(style->name);
  if (file != nullptr && file->pairs.empty()) file = nullptr;
  const PairStyle& usual = file != nullptr ? *file->pair_style.style : *pair_styles()[0];
  const std::string name =
      names[table.choose("style", names, std::ranges::find(names, usual.name) - names.begin())];
  PairStylePointer style = find_pair_style(name);
  std::vector<std::string> keys = value_keys(style ? *style : PairStyle{.name = name});
  keys.insert(keys.end(), {"style", "truncation", "tail", "mixing", "coeff", "pairs"});
  keys.insert(keys.end(), other_keys.begin(), other_keys.end());
  if (!style) keys.emplace_back("energy");
  table.allow(keys);
  if (!style) style = read_formula_style(table);
  const std::size_t type_count = system.topology.types.size();
  blank_.emplace(style, type_count);
  if (file != nullptr && style.get() != &usual) file = nullptr;

  read_values(table, table, kCommon, units);
  read_ends(table, system.box, file);
  if (file != nullptr) take_file(table, *file);
  if (const auto pairs = table.find<std::vector<std::vector<std::int64_t>>>("pairs", {1})) {
    only_.emplace();
    for (const auto& types : *pairs) only_->insert(to_type_pair(table, "pairs", types, type_count));
  }
  keys = value_keys(*style);
  keys.emplace_back("types");
  std::set<TypePair> seen;
  for (Section& coeff : table.tables("coeff")) {
    coeff.allow(keys);
    const TypePair types =
        to_type_pair(coeff, "types",
                     coeff.require<std::vector<std::int64_t>>("types", "[1, 2]", {1}), type_count);
    if (!seen.insert(types).second) coeff.fail("types", "this pair already has a [[pair.coeff]]");
    if (only_ && !only_->contains(types)) coeff.fail("types", "this pair is not among the pairs");
    read_values(coeff, table, types, units);
  }
}

/// The time, the step and the progress become parameters too, if the formula uses them.
PairStylePointer LayerTable::read_formula_style(Section& table) {
  PairStyle style{.name = std::string(kFormulaStyle)};
  const std::vector<std::string> own = own_parameter_names(table, {"cutoff"});
  for (const std::string& name : own) style.parameters.push_back({name});
  for (const std::string& name : Control::inputs_up_to(Control::kProgress))
    style.parameters.push_back({name});
  const Formula energy = read_energy(table, style.energy_inputs(), own, style.energy);
  std::vector<Formula::Step> steps = energy.steps();
  for (std::size_t k = style.parameters.size(); k-- > own.size();) {
    if (energy.uses(k + 1)) continue;
    style.parameters.erase(style.parameters.begin() + static_cast<std::ptrdiff_t>(k));
    for (Formula::Step& step : steps) step.input -= step.input > k ? 1 : 0;
  }
  if (table.has_table("mixing")) {
    constexpr std::array kRules{Parameter::kArithmetic, Parameter::kGeometric};
    Section rules = table.table("mixing");
    rules.allow(own);
    for (const std::string& name : rules.keys()) {
      style.parameters[style.place_of(name)].mix =
          kRules[rules.choose(name, std::array{"arithmetic", "geometric"})];
    }
  } else if (table.has("mixing")) {
    table.fail("mixing",
               "needs a rule for each parameter of a formula that is to mix, as in "
               "mixing = { a = \"geometric\", b = \"arithmetic\" }");
  }
  style.compile(Formula(energy.text(), std::move(steps)));
  return std::make_shared<const PairStyle>(std::move(style));
}

LayerTable::Values& LayerTable::given(const TypePair& types) {
  return given_.try_emplace(types, blank_->style->value_count(), kNotGiven).first->second;
}

void LayerTable::read_value(Section& table, const TypePair& types, std::size_t place) {
  const Parameter& parameter = blank_->style->value(place);
  if (!table.has(parameter.name)) return;
  double& value = given(types)[place];
  if (parameter.sign == Parameter::kFlag) {
    value = table.require<bool>(parameter.name, "true") ? 1 : 0;
  } else if (place == blank_->style->parameters.size()) {
    value = table.require<double>(parameter.name, "2.5", kLength);
  } else if (Control control = require_control(table, parameter.name, "1", range_of(parameter));
             control.is_constant()) {
    value = control.at({});
  } else {
    changes_.push_back({types, place, std::move(control)});
  }
}

void LayerTable::read_values(Section& table, const Section& parent, const TypePair& types,
                             std::string_view units) {
  const PairStyle& style = *blank_->style;
  Values& values = given(types);
  read_value(table, types, style.parameters.size());
  if (style.is_table()) {
    if ((!table.has("file") && !table.has("keyword")) || leaves_keyword_to_coeffs(table)) return;
    values[0] = static_cast<double>(blank_->tables.size());
    blank_->tables.push_back(read_potential_table(table, parent, units));
    return;
  }
  std::optional<Section> listed;
  if (table.has("parameters")) {
    std::vector<std::string> names = names_of(style.parameters);
    std::erase_if(names, is_time);
    listed.emplace(table.table("parameters")).allow(names);
  }
  for (std::size_t k = 0; k < style.parameters.size(); ++k) {
    const Parameter& parameter = style.parameters[k];
    const bool is_listed = listed && listed->has(parameter.name);
    const bool is_key = style.name != kFormulaStyle && table.has(parameter.name);
    if (is_listed && is_key)
      table.fail(parameter.name, "is among the parameters too; give it once");
    if (is_listed || is_key) {
      read_value(is_listed ? *listed : table, types, k);
    } else if (types == kCommon && is_time(parameter.name)) {
      const auto inputs = Control::inputs_up_to(Control::kProgress);
      changes_.push_back(
          {types, k,
           Control(parse_formula(parameter.name, inputs), table.place("energy"), -1e30, 1e30)});
    } else if (types == kCommon && is_given(parameter.fallback)) {
      values[k] = parameter.fallback;
      parameter.sign == Parameter::kFlag ? table.record(parameter.name, values[k] != 0)
                                         : table.record(parameter.name, values[k]);
    }
  }
}

void LayerTable::read_ends(Section& table, const Box& box, const StartFile* file) {
  PairLayer& layer = *blank_;
  // Released decks with this style had none of these keys, and their runs must still resume.
  const bool is_added = layer.style->name == "soft";
  const auto get = [&]<class T>(std::string_view key, const T& fallback) {
    return is_added ? table.get_added(key, fallback) : table.get(key, fallback);
  };
  const std::string of_file = file != nullptr ? file->truncation : "";
  const auto truncation = get("truncation", of_file.empty() ? std::string("cut") : of_file);
  layer.truncation = static_cast<Truncation>(
      table.place_of(truncation, {kTruncationNames.begin(), kTruncationNames.end()}, "truncation"));
  if (!of_file.empty() && truncation != of_file)
    table.warn("truncation", "the start file was written for " + of_file);
  layer.tail = get("tail", false);
  if (layer.tail && std::count(box.periodic.begin(), box.periodic.end(), true) < box.dimension)
    table.fail("tail", "assumes a uniform fluid, so every axis must be periodic");
  if (layer.tail && layer.truncation != Truncation::kCut)
    table.fail("tail", "corrects the unshifted potential, so it needs truncation = \"cut\"");
  if (layer.tail && (layer.style->is_table() || !layer.style->has_cutoff() ||
                     layer.style->compiled.energy.uses(layer.style->value_count())))
    table.fail("tail", "needs a potential that goes on beyond its cutoff, and this one ends there");
  if (layer.style->name == kFormulaStyle) return;
  const auto mixing =
      get("mixing", std::string(kMixingNames[static_cast<int>(layer.style->mixing)]));
  layer.mixing = static_cast<Mixing>(
      table.place_of(mixing, {kMixingNames.begin(), kMixingNames.end()}, "mixing"));
}

void LayerTable::take_file(const Section& table, const StartFile& file) {
  const Values common = given(kCommon);
  for (const PairCoeff& coeff : file.pairs) given(coeff.types) = coeff.values;
  for (std::size_t k = 0; k < common.size(); ++k) {
    const std::string& key = blank_->style->value(k).name;
    const auto differs = [&](const PairCoeff& coeff) {
      return is_given(coeff.values[k]) && coeff.values[k] != common[k];
    };
    if (table.has(key) && std::ranges::any_of(file.pairs, differs))
      table.warn(key, "the start file's own values come first; [[pair.coeff]] overrides them");
  }
}

PairLayer LayerTable::resolve(const Tick& tick, Doubts& doubts) const {
  PairLayer layer = *blank_;
  const PairStyle& style = *layer.style;
  std::map<TypePair, Values> changed;
  for (const auto& [types, place, control] : changes_)
    changed.try_emplace(types, given_.at(types)).first->second[place] = control.at(tick);
  const Values nothing(style.value_count(), kNotGiven);
  const auto given_for = [&](const TypePair& types) -> const Values& {
    if (changed.contains(types)) return changed.at(types);
    return given_.contains(types) ? given_.at(types) : nothing;
  };
  const auto fill = [](Values& values, const Values& from) {
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = is_given(values[k]) ? values[k] : from[k];
  };
  const Values& common = given_for(kCommon);
  std::vector<Values> like(layer.types);
  for (int a = 0; a < std::ssize(like); ++a) fill(like[a] = given_for({a, a}), common);

  for_each_type_pair(layer.types, [&](int a, int b) {
    if (only_ && !only_->contains({a, b})) return;
    Values values = given_for({a, b});
    const Values mixed = style.is_table() ? nothing : style.mix(like[a], like[b], layer.mixing);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double x = like[a][k], y = like[b][k];
      if (is_given(values[k])) continue;
      const bool takes_common = a != b && !is_given(mixed[k]) && is_given(common[k]);
      values[k] = takes_common ? common[k] : x == y ? x : mixed[k];
      if (takes_common && (x != common[k] || y != common[k]) && !doubts.unmixed)
        doubts.unmixed = {{a, b}, k};
      doubts.mixes_sizes |= style.value(k).mix == Parameter::kLikeSigma && x != y;
    }
    if (!style.has_cutoff()) values.back() = 0;
    if (style.is_table() && is_given(values[0]) && !is_given(values[1]))
      values[1] = layer.tables[static_cast<std::size_t>(values[0])]->last();
    const auto open = std::ranges::find_if_not(values, is_given);
    if (open == values.end()) return layer.set(a, b, values);
    if (!doubts.missing) doubts.missing = {{a, b}, static_cast<std::size_t>(open - values.begin())};
  });
  return layer;
}

PairLayer LayerTable::at(const Tick& tick) const {
  Doubts doubts;
  PairLayer layer = resolve(tick, doubts);
  if (!doubts.missing) return layer;
  const auto [types, place] = *doubts.missing;
  throw RunError(fmt::format("{} has no mean for types {} and {}; give them a [[pair.coeff]]",
                             layer.style->value(place).name, types[0] + 1, types[1] + 1));
}

void LayerTable::check(const Section& table, const Tick& tick, bool has_file) const {
  Doubts doubts;
  const PairLayer layer = resolve(tick, doubts);
  const PairStyle& style = *layer.style;
  const auto name_of = [&](std::size_t place) {
    return style.is_table() && place == 0 ? "file" : style.value(place).name;
  };
  if (doubts.missing) {
    const auto [types, place] = *doubts.missing;
    const std::string key = name_of(place);
    if (types[0] != types[1] || given_.size() > 1) {
      table.fail(key, fmt::format("is missing for types {} and {}; give it in [pair], or in a "
                                  "[[pair.coeff]] for them",
                                  types[0] + 1, types[1] + 1));
    }
    table.fail_missing(key, key == "cutoff" ? "2.5" : key == "file" ? "\"morse.table\"" : "1");
  }
  if (doubts.unmixed) {
    const auto [types, place] = *doubts.unmixed;
    table.warn("", fmt::format("{} has no mixing rule, so types {} and {} take the value for all "
                               "pairs; a [[pair.coeff]] gives them their own",
                               name_of(place), types[0] + 1, types[1] + 1));
  }
  if (doubts.mixes_sizes && has_file && !table.has("mixing")) {
    table.warn("mixing",
               "the start file has no cross terms, and loup mixes by lorentz-berthelot; "
               "LAMMPS's default is geometric");
  }
}

bool LayerTable::uses_progress() const {
  return std::ranges::any_of(changes_, &Control::uses_progress, &Change::control);
}

}  // namespace loup::deck
