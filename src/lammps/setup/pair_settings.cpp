#include "lammps/setup/pair_settings.hpp"

#include <algorithm>

#include "core/archive_items.hpp"
#include "lammps/fail.hpp"

namespace loup::lammps {
namespace {

/// The layer before any mixing.
PairLayer layer_of(const PairSettings::SubStyle& part, std::size_t types) {
  PairLayer layer = part.given.value_or(PairLayer(part.declared.style, types));
  const LammpsForm& form = *part.declared.form;
  if (part.shift && part.tail && form.has_tail) fail("pair_modify cannot have both shift and tail");
  layer.truncation = form.truncation.value_or(part.shift ? Truncation::kShift : Truncation::kCut);
  layer.tail = part.tail && form.has_tail;
  layer.mixing = part.mixing == "geometric"    ? Mixing::kGeometric
                 : part.mixing == "sixthpower" ? Mixing::kSixthPower
                                               : Mixing::kLorentzBerthelot;
  return layer;
}

/// LAMMPS mixes two types only if each has one style, and the same one.
void mix_types(std::vector<PairLayer>& layers, int a, int b) {
  const auto acts_on_either = [&](const PairLayer& l) {
    return l.acts_on(a, a) || l.acts_on(b, b);
  };
  const auto layer = std::ranges::find_if(layers, acts_on_either);
  if (std::ranges::count_if(layers, acts_on_either) != 1 || !layer->acts_on(a, a) ||
      !layer->acts_on(b, b)) {
    fail("there is no pair_coeff {} {}, and types mix only if both have one and the same sub-style",
         a + 1, b + 1);
  }
  const std::vector<double> mixed =
      layer->style->mix(layer->of(a, a), layer->of(b, b), layer->mixing);
  if (const auto open = std::ranges::find_if_not(mixed, is_given); open != mixed.end()) {
    fail("there is no pair_coeff {} {}, and {} cannot be mixed", a + 1, b + 1,
         layer->style->value(open - mixed.begin()).name);
  }
  layer->set(a, b, mixed);
}

/// The first releases had three styles, and wrote them in this form.
void first_format_state(Archive& archive, PairSettings& pair, std::size_t types) {
  struct Coeff {
    std::array<std::int64_t, 2> types;
    double epsilon, sigma, cutoff;
  };
  PairSettings::SubStyle part = pair.parts.empty() ? PairSettings::SubStyle() : pair.parts[0];
  double cutoff = pair.parts.empty() ? 0 : part.values.back();
  std::vector<Coeff> coeffs;
  for_each_type_pair(part.given ? types : 0, [&](int a, int b) {
    const std::span<const double> values = part.given->of(a, b);
    if (part.given->acts_on(a, b))
      coeffs.push_back({{a, b}, values[0], values.size() > 2 ? values[1] : 0, values.back()});
  });
  archive.array("pair style", pair.style);
  archive.value("cutoff", cutoff);
  archive.value("shift", part.shift);
  archive.value("tail", part.tail);
  archive.array("mixing", part.mixing);
  archive.array("pairs", coeffs);
  if (!archive.loading()) return;
  pair = {pair.style};
  if (pair.style == "none") return;
  PairSettings::SubStyle& loaded = pair.parts.emplace_back(pair.style);
  loaded.values.back() = cutoff;
  loaded.shift = part.shift;
  loaded.tail = part.tail;
  loaded.mixing = part.mixing;
  // A restart file has its atoms only later, so the coefficients tell how many types they need.
  for (const Coeff& coeff : coeffs) types = std::max<std::size_t>(types, coeff.types[1] + 1);
  for (const auto& [ij, epsilon, sigma, own_cutoff] : coeffs) {
    loaded.coefficients(types).set(static_cast<int>(ij[0]), static_cast<int>(ij[1]),
                                   pair.style == "soft" ? std::vector{epsilon, own_cutoff}
                                                        : std::vector{epsilon, sigma, own_cutoff});
  }
}

}  // namespace

PairSettings::SubStyle::SubStyle(const std::string& its_name)
    : name(its_name), declared(find_lammps_pair_style(its_name)) {
  if (!declared.style) fail("the pair style {} needs a newer loup", name);
  for (std::size_t k = 0; k < declared.style->value_count(); ++k)
    values.push_back(declared.style->value(k).fallback);
}

PairLayer& PairSettings::SubStyle::coefficients(std::size_t types) {
  if (!given) given.emplace(declared.style, types);
  given->add_types(types);
  return *given;
}

PairSettings::SubStyle& PairSettings::find(const std::string& name, std::int64_t number) {
  const std::int64_t count = std::ranges::count(parts, name, &SubStyle::name);
  if (count == 0) fail("the pair style has no {}", name);
  if (count > 1 && number == 0) fail("there are {} of the sub-style {}; say which", count, name);
  for (SubStyle& part : parts) {
    if (part.name == name && --number <= 0) return part;
  }
  fail("there are only {} of the sub-style {}", count, name);
}

std::optional<PairPotential> PairSettings::potential(std::size_t types) const {
  if (style == "none") return {};
  PairPotential potential;
  for (const SubStyle& part : parts) {
    potential.layers.push_back(layer_of(part, types));
    potential.layers.back().add_types(types);
    if (part.declared.form->uses_diameters != parts[0].declared.form->uses_diameters ||
        (potential.diameters && part.mixing != parts[0].mixing))
      fail("a hybrid may use diameters only if all its sub-styles do, with one mixing rule");
    if (!part.declared.form->uses_diameters) continue;
    if (part.mixing == "sixthpower") fail("{} cannot mix by sixthpower", part.name);
    potential.diameters = {part.mixing == "geometric"};
  }
  const auto is_set = [&](int a, int b) {
    return unpaired.contains({a, b}) ||
           std::ranges::any_of(potential.layers,
                               [&](const PairLayer& l) { return l.acts_on(a, b); });
  };
  for (int a = 0; a < static_cast<int>(types); ++a) {
    if (!is_set(a, a)) fail("there is no pair_coeff {0} {0}", a + 1);
  }
  for_each_type_pair(types, [&](int a, int b) {
    if (!is_set(a, b)) mix_types(potential.layers, a, b);
  });
  return potential;
}

void PairSettings::state(Archive& archive, std::size_t types) {
  const bool is_first_format =
      style == "none" || style == "lj/cut" || style == "lj/smooth/linear" || style == "soft";
  if (!archive.optional_part("pair sub-styles", !is_first_format))
    return first_format_state(archive, *this, types);
  std::vector<TypePair> none(unpaired.begin(), unpaired.end());
  archive_items(archive, style, none, types);
  unpaired = {none.begin(), none.end()};
  archive_list(archive, "sub-styles", parts, [&](SubStyle& part) {
    archive.array("name", part.name);
    if (archive.loading()) part = SubStyle(std::string(part.name));
    archive_items(archive, part.values, part.shift, part.tail, part.ignores_coefficients,
                  part.mixing);
    part.coefficients(types).state(archive);
  });
}

}  // namespace loup::lammps
