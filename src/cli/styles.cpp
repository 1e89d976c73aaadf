// loup styles: the tables of potentials, in the form that the manual has.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "potentials/bonded_style.hpp"
#include "potentials/pair_style.hpp"

namespace loup::cli {
namespace {

/// A bar would end the cell of a Markdown table.
std::string as_code(std::string_view text) {
  std::string code = "`";
  for (const char c : text) code += c == '|' ? "\\|" : std::string(1, c);
  return code + "`";
}

std::string parameter_list(const std::vector<Parameter>& parameters, bool with_mixing) {
  std::vector<std::string> entries;
  for (const Parameter& parameter : parameters) {
    std::string& entry = entries.emplace_back(as_code(parameter.name));
    if (parameter.sign == Parameter::kFlag) {
      entry += " (false)";
    } else if (is_given(parameter.fallback)) {
      entry += fmt::format(" ({})", parameter.fallback);
    }
    if (with_mixing && parameter.mix == Parameter::kUnmixed) entry += "†";
  }
  return fmt::format("{}", fmt::join(entries, ", "));
}

void print_pair_styles() {
  fmt::print("| Pair style | Energy | Parameters | In scripts |\n|---|---|---|---|\n");
  for (const PairStylePointer& style : pair_styles()) {
    if (style->is_table()) continue;
    std::vector<std::string> forms;
    for (const LammpsForm& form : style->forms) {
      forms.push_back(fmt::format("`{}{}{}` with `{}`", form.name, form.settings.empty() ? "" : " ",
                                  form.settings, form.coefficients));
    }
    fmt::print("| `{}` | {}{}{} | {} | {} |\n", style->name, as_code(style->energy),
               style->range == "cutoff" ? "" : " up to " + as_code(style->range),
               style->condition.empty() ? "" : ", where " + as_code(style->condition),
               parameter_list(style->parameters, true), fmt::join(forms, "; "));
  }
}

void print_bonded_styles(const BondedKindNames& names) {
  fmt::print("\n| {} style | Energy | Parameters | In scripts |\n|---|---|---|---|\n", names.title);
  for (const BondedStylePointer& style : bonded_styles()) {
    if (style->kind != names.kind || style->is_table()) continue;
    fmt::print(
        "| `{}` | {}{} | {} | `{}`{} |\n", style->name, as_code(style->energy),
        style->condition.empty() ? "" : ", where " + as_code(style->condition),
        parameter_list(style->parameters, false), style->lammps_name,
        style->lammps_factor == 1
            ? ""
            : fmt::format(", whose K is `{}`/{}", style->parameters[0].name, style->lammps_factor));
  }
}

}  // namespace

int styles_command() {
  print_pair_styles();
  for (const BondedKindNames& names : kBondedKinds) print_bonded_styles(names);
  return kFinished;
}

}  // namespace loup::cli
