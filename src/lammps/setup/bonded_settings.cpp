#include "lammps/setup/bonded_settings.hpp"

#include <algorithm>

#include "core/archive_items.hpp"
#include "lammps/fail.hpp"

namespace loup::lammps {
namespace {

/// The first releases had bonds of two styles, and wrote them in this form.
void first_bond_format_state(Archive& archive, BondedSettings& bonds) {
  archive.array("bond style", bonds.style);
  archive_list(archive, "bond coeffs", bonds.coeffs, [&](std::optional<BondedCoeff>& coeff) {
    std::string name = coeff.value_or(BondedCoeff()).name();
    std::vector<double> values = coeff.value_or(BondedCoeff()).stored_values(kBonds);
    if (!is_given(values[1])) values[1] = -1;
    archive.array("style", name);
    double* value = values.data();
    for (const char* label : {"k", "length", "epsilon", "sigma"}) archive.value(label, *value++);
    if (archive.loading() && !name.empty()) coeff = BondedCoeff::from_stored(kBonds, name, values);
  });
}

}  // namespace

bool BondedSettings::offers(const std::string& name) const {
  return name == style || std::ranges::count(sub_styles, name) > 0;
}

std::vector<BondedCoeff> BondedSettings::resolved(BondedKind kind, std::int64_t types) const {
  std::vector<BondedCoeff> all(types);
  for (std::int64_t type = 0; type < types && style != "none" && style != "zero"; ++type) {
    const std::optional<BondedCoeff> coeff =
        type < std::ssize(coeffs) ? coeffs[type] : std::nullopt;
    if (!coeff) fail("there is no {}_coeff {}", kBondedKinds[kind].name, type + 1);
    all[type] = *coeff;
  }
  return all;
}

void BondedSettings::state(Archive& archive, BondedKind kind) {
  const bool is_first_format =
      style == "none" ||
      (kind == kBonds && (style == "zero" || style == "harmonic" || style == "fene"));
  if (!archive.optional_part(fmt::format("{} sub-styles", kBondedKinds[kind].name),
                             !is_first_format)) {
    if (archive.loading()) *this = {};
    if (kind == kBonds) first_bond_format_state(archive, *this);
    return;
  }
  archive_items(archive, style, sub_styles);
  archive_list(archive, "coeffs", coeffs, [&](std::optional<BondedCoeff>& coeff) {
    bool is_set = coeff.has_value();
    BondedCoeff own = coeff.value_or(BondedCoeff());
    std::string name = own.name();
    archive_items(archive, is_set, name, own.values);
    own.style = find_bonded_style(kind, name);
    if (!own.style && !name.empty()) fail("the style {} needs a newer loup", name);
    if (own.style && own.style->is_table()) table_state(archive, own.table);
    coeff = is_set ? std::optional(own) : std::nullopt;
  });
}

}  // namespace loup::lammps
