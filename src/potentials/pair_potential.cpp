#include "potentials/pair_potential.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "core/archive_items.hpp"
#include "core/words.hpp"

namespace loup {
namespace {

/// Unlike pairs that just follow the mixing rule are left out, so many types take little room.
std::string describe_values(const PairLayer& layer) {
  std::string rows, off;
  for_each_type_pair(layer.types, [&](int a, int b) {
    const bool can_mix = a != b && layer.acts_on(a, a) && layer.acts_on(b, b);
    if (!layer.acts_on(a, b)) {
      if (can_mix || a == b) off += fmt::format("[{}, {}], ", a + 1, b + 1);
      return;
    }
    if (can_mix &&
        std::ranges::equal(layer.of(a, b),
                           layer.style->mix(layer.of(a, a), layer.of(b, b), layer.mixing)))
      return;
    rows += fmt::format("  [{}, {}, {}],\n", a + 1, b + 1, fmt::join(layer.of(a, b), ", "));
  });
  return fmt::format("columns = [\"type\", \"type\", \"{}\"]\nrows = [\n{}]\noff = [{}]\n",
                     fmt::join(layer.style->value_names(), "\", \""), rows, off);
}

}  // namespace

PairLayer::PairLayer(PairStylePointer its_style, std::size_t type_count)
    : style(std::move(its_style)), types(type_count), values_(place_of(0, types), -1) {}

void PairLayer::set(int a, int b, std::span<const double> values) {
  std::ranges::copy(values, &values_[place_of(a, b)]);
}

void PairLayer::add_types(std::size_t count) {
  types = std::max(types, count);
  values_.resize(place_of(0, types), -1);
}

void PairLayer::state(Archive& archive) {
  archive.array("values", values_);
  archive_list(archive, "tables", tables,
               [&](TablePointer& table) { table_state(archive, table); });
}

double PairLayer::range(int a, int b) const {
  return acts_on(a, b) ? std::max(style->compiled.range.number(of(a, b)), 0.0) : 0;
}

double PairLayer::size(int a, int b) const {
  const double size = acts_on(a, b) ? style->compiled.size.number(of(a, b)) : 0;
  return size > 0 && std::isfinite(size) ? size : 0;
}

const LammpsForm* PairLayer::lammps_form(bool uses_diameters) const {
  const auto fits = [&](const LammpsForm& form) {
    if (style->is_table() || form.uses_diameters != uses_diameters) return false;
    if (form.truncation ? form.truncation != truncation : truncation == Truncation::kForceShift)
      return false;
    // What the coefficients leave out must be the same for all pairs.
    bool is_whole = true;
    for (std::size_t k = 0; is_whole && k < style->parameters.size(); ++k) {
      const Parameter& parameter = style->parameters[k];
      if (parameter.sign == Parameter::kFlag || is_among(parameter.name, form.coefficients))
        continue;
      const double all = is_among(parameter.name, form.settings) ? of(0, 0)[k] : parameter.fallback;
      for_each_type_pair(types, [&](int a, int b) { is_whole = is_whole && of(a, b)[k] == all; });
    }
    return is_whole;
  };
  const auto found = std::ranges::find_if(style->forms, fits);
  return found == style->forms.end() ? nullptr : &*found;
}

double PairPotential::range(int a, int b) const {
  double longest = 0;
  for (const PairLayer& layer : layers) longest = std::max(longest, layer.range(a, b));
  return longest;
}

bool PairPotential::is_one_named_style() const {
  const PairLayer& layer = layers[0];
  bool is_whole = true;
  for_each_type_pair(types(), [&](int a, int b) { is_whole = is_whole && layer.acts_on(a, b); });
  return layers.size() == 1 && is_whole && !layer.style->is_table() &&
         find_pair_style(layer.style->name) == layer.style;
}

std::string PairPotential::describe(const std::string& table) const {
  std::string text;
  for (const PairLayer& layer : layers) {
    const PairStyle& style = *layer.style;
    text += fmt::format("[[{}]]\nstyle = \"{}\"\n", table, style.name);
    if (!style.is_table()) text += fmt::format("energy = \"{}\"\n", style.energy);
    text += fmt::format("truncation = \"{}\"\ntail = {}\nmixing = \"{}\"\n",
                        kTruncationNames[static_cast<int>(layer.truncation)], layer.tail,
                        kMixingNames[static_cast<int>(layer.mixing)]);
    if (diameters) {
      text +=
          fmt::format("diameters = \"{}\"\nnonadditivity = {}\n",
                      diameters->is_geometric ? "geometric" : "additive", diameters->nonadditivity);
    }
    text += describe_values(layer);
    for (const TablePointer& one : layer.tables) text += one->describe(table + ".table");
  }
  return text;
}

}  // namespace loup
