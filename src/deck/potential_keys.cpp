#include "deck/potential_keys.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "formula/spelling.hpp"
#include "io/table_file.hpp"
#include "loup/error.hpp"

namespace loup::deck {

Range range_of(const Parameter& parameter) {
  if (parameter.sign == Parameter::kAny) return {-1e30, 1e30};
  if (parameter.sign == Parameter::kFlag) return {0, 1};
  if (parameter.sign == Parameter::kNotNegative) return kNotNegative;
  const auto [energy, length] = parameter.dimension;
  return energy == 0 && length == 1 ? kLength : kPositive;
}

std::vector<std::string> own_parameter_names(const Section& table,
                                             const std::vector<std::string>& inputs) {
  std::set<std::string> names;
  const auto add = [&](const toml::node* parameters) {
    if (parameters == nullptr || !parameters->is_table()) return;  // its reader will say so
    for (const auto& [key, value] : *parameters->as_table()) {
      const std::string name(key.str());
      const bool is_name =
          !name.empty() && starts_name(name[0]) && std::ranges::all_of(name, is_in_name);
      if (!is_name || is_reserved_name(name) || std::ranges::count(inputs, name) > 0) {
        throw InputError(fmt::format(
            "{}: a parameter cannot be called {}; it needs a name that formulas do not use "
            "already, of letters, digits and underscores",
            table.place("parameters", &value), excerpt(name)));
      }
      names.insert(name);
    }
  };
  add(table.node("parameters"));
  if (table.has_list("coeff")) {
    for (const toml::node& coeff : *table.node("coeff")->as_array()) {
      if (coeff.is_table() && !coeff.as_table()->contains("energy"))
        add(coeff.as_table()->get("parameters"));
    }
  }
  return {names.begin(), names.end()};
}

Formula read_energy(Section& table, const std::vector<std::string>& inputs,
                    const std::vector<std::string>& own, std::string& text) {
  if (!table.has("energy")) table.fail_missing("energy", fmt::format("\"exp(-{})\"", inputs[0]));
  Formula energy = *table.find_formula("energy", inputs);
  const toml::node* common = table.node("parameters");
  for (const std::string& name : own) {
    if (energy.uses(std::ranges::find(inputs, name) - inputs.begin())) continue;
    const std::string what = fmt::format("does not use the parameter {}", name);
    if (common == nullptr || !common->is_table() || !common->as_table()->contains(name))
      table.fail("energy", what + ", which a coeff table gives; check its spelling");
    table.warn("energy", what);
  }
  text = energy.text();
  std::ranges::replace_if(text, is_space, ' ');
  for (const auto& [name, variable] :
       compile_formula(energy.text(), table.document().variables, inputs).variables)
    text += fmt::format("; {} = {}", name, variable.value);
  return energy;
}

bool leaves_keyword_to_coeffs(const Section& table) {
  if (table.has("keyword") || !table.has_list("coeff")) return false;
  return std::ranges::any_of(*table.node("coeff")->as_array(), [](const toml::node& coeff) {
    return coeff.is_table() && coeff.as_table()->contains("keyword") &&
           !coeff.as_table()->contains("file");
  });
}

TablePointer read_potential_table(Section& table, const Section& parent, std::string_view units) {
  Document& document = table.document();
  if (!table.has("file") && !parent.has("file")) table.fail_missing("file", "\"morse.table\"");
  const std::filesystem::path path = (table.has("file") ? table : parent).path_of("file");
  const std::string keyword =
      table.find<std::string>("keyword").value_or(parent.peek<std::string>("keyword").value_or(""));
  TablePointer read = read_table_file({path, keyword, units}, document.warnings);
  uLong sum = 0;
  for (const auto* column : {&read->rows().point, &read->rows().energy, &read->rows().force}) {
    if (column->empty()) continue;
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(column->data()),
                  column->size() * sizeof(double));
  }
  table.record_file("file", path, fmt::format("a table with checksum {:08x}", sum));
  return read;
}

}  // namespace loup::deck
