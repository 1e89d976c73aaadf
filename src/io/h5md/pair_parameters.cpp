#include "io/h5md/pair_parameters.hpp"

#include <algorithm>
#include <utility>

#include "io/h5md/values.hpp"

namespace loup::h5 {
namespace {

/// Readers take the datasets at the top of /parameters for plain Lennard-Jones. So any other
/// potential has the same ones in the group "pair", and leaves those empty.
bool is_plain_lennard_jones(const std::optional<PairPotential>& pair) {
  return pair && pair->layers[0].style->is_lennard_jones() && !pair->diameters;
}

void write_layer(hid_t group, const PairLayer* layer) {
  std::vector<std::int32_t> types;
  std::vector<double> values;
  for_each_type_pair(layer != nullptr ? layer->types : 0, [&](int a, int b) {
    types.insert(types.end(), {a + 1, b + 1});
    values.insert(values.end(), layer->of(a, b).begin(), layer->of(a, b).end());
  });
  const std::size_t rows = types.size() / 2;
  write_text(
      Place::dataset, group, "truncation",
      std::string(layer != nullptr ? kTruncationNames[static_cast<int>(layer->truncation)] : ""));
  write_value(Place::dataset, group, "pair_types", H5T_NATIVE_INT32, {rows, 2}, types.data());
  write_value(Place::dataset, group, "pair_coefficients", H5T_NATIVE_DOUBLE,
              {rows, layer != nullptr ? layer->style->value_count() : 3}, values.data());
}

std::optional<PairPotential> read_layer(hid_t group, const PairStylePointer& style,
                                        std::size_t type_count) {
  const auto types = Value(Place::dataset, group, "pair_types").numbers<std::int32_t>();
  const auto values = Value(Place::dataset, group, "pair_coefficients").numbers<double>();
  if (!style || style->is_table()) return {};
  const std::size_t columns = style->value_count();
  if (values.size() != types.size() / 2 * columns)
    throw Failure("pair_coefficients has the wrong shape");
  for (const std::int32_t type : types) {
    if (type < 1 || std::cmp_greater(type, type_count))
      throw Failure(fmt::format("pair_types has the unknown type {}", type));
  }
  if (values.empty()) return {};
  PairLayer layer(style, type_count);
  for (std::size_t n = 0; n < types.size() / 2; ++n)
    layer.set(types[2 * n] - 1, types[2 * n + 1] - 1, {&values[n * columns], columns});
  const auto found =
      std::ranges::find(kTruncationNames, Value(Place::dataset, group, "truncation").text());
  if (found != kTruncationNames.end())
    layer.truncation = static_cast<Truncation>(found - kTruncationNames.begin());
  return PairPotential{{std::move(layer)}};
}

}  // namespace

void write_pair_parameters(hid_t group, const std::optional<PairPotential>& pair) {
  write_layer(group, is_plain_lennard_jones(pair) ? pair->layers.data() : nullptr);
  if (!pair || is_plain_lennard_jones(pair)) return;
  const Handle own = create_group(group, "pair");
  const PairLayer& layer = pair->layers[0];
  write_layer(own, &layer);
  write_text(Place::dataset, own, "style", layer.style->name);
  write_texts(Place::dataset, own, "columns", layer.style->value_names());
  if (!pair->diameters) return;
  write_text(Place::dataset, own, "diameters",
             pair->diameters->is_geometric ? "geometric" : "additive");
  write_number(Place::dataset, own, "nonadditivity", pair->diameters->nonadditivity);
}

std::optional<PairPotential> read_pair_parameters(hid_t file, std::size_t types) {
  if (!exists(file, "/parameters/pair"))
    return read_layer(open(file, "/parameters"), find_pair_style("lj"), types);
  const Handle own = open(file, "/parameters/pair");
  std::optional<PairPotential> pair =
      read_layer(own, find_pair_style(Value(Place::dataset, own, "style").text()), types);
  if (pair && exists(own, "diameters")) {
    pair->diameters = {Value(Place::dataset, own, "diameters").text() == "geometric",
                       Value(Place::dataset, own, "nonadditivity").number<double>()};
  }
  return pair;
}

bool has_same_lennard_jones(const std::optional<PairPotential>& a,
                            const std::optional<PairPotential>& b) {
  if (!is_plain_lennard_jones(a) || !is_plain_lennard_jones(b))
    return is_plain_lennard_jones(a) == is_plain_lennard_jones(b);
  const PairLayer &x = a->layers[0], &y = b->layers[0];
  bool is_same = x.types == y.types && x.truncation == y.truncation;
  for_each_type_pair(is_same ? x.types : 0, [&](int i, int j) {
    is_same = is_same && std::ranges::equal(x.of(i, j), y.of(i, j));
  });
  return is_same;
}

}  // namespace loup::h5
