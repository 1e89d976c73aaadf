#include "forces/pair_table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace loup {
namespace {

/// Before its row, a cluster fills a table with an entry for each type. Beyond this many types,
/// mixing the values in the loop is faster.
constexpr std::size_t kMostTypesBeforeRule = 48;
/// Beyond this many, singles are faster, because they look up only the pairs that there are.
constexpr std::size_t kMostTypesInRows = 128;

template <class Holds>
bool for_all_pairs(std::span<const std::uint32_t> types, const Holds& holds) {
  return std::ranges::all_of(types, [&](std::size_t a) {
    return std::ranges::all_of(types, [&](std::size_t b) { return holds(a, b); });
  });
}

bool is_one_kind(const PairModel& model, std::span<const std::uint32_t> types) {
  const PairParameters& first = model.of(types[0], types[0]);
  return first.interacts() && for_all_pairs(types, [&](std::size_t a, std::size_t b) {
           return model.of(a, b) == first &&
                  model.shape_number(a, b) == model.shape_number(types[0], types[0]);
         });
}

/// If each value of each pair is one kind of mean of those of the two types, says which kind.
std::optional<std::array<bool, 3>> find_rule(const PairModel& model,
                                             std::span<const std::uint32_t> types) {
  if (!for_all_pairs(types,
                     [&](std::size_t a, std::size_t b) { return model.of(a, b).interacts(); }))
    return {};
  const std::array values{&PairParameters::epsilon, &PairParameters::sigma,
                          &PairParameters::cutoff};
  std::array<bool, 3> is_geometric{};
  for (std::size_t k = 0; k < values.size(); ++k) {
    const auto is_mean = [&, value = values[k]](std::size_t a, std::size_t b) {
      const double x = model.of(a, a).*value, y = model.of(b, b).*value;
      const double mean = is_geometric[k] ? std::sqrt(x * y) : (x + y) / 2;
      return std::abs(model.of(a, b).*value - mean) <= 1e-15 * mean;
    };
    if (for_all_pairs(types, is_mean)) continue;
    is_geometric[k] = true;
    if (!for_all_pairs(types, is_mean)) return {};
  }
  return is_geometric;
}

}  // namespace

PairLayout lay_out_pairs(const PairModel& model, std::span<const std::int64_t> counts,
                         int dimension) {
  PairLayout layout{choose_size_classes(model, counts, dimension)};
  for (std::uint32_t type = 0; type < model.types; ++type) {
    if (counts[type] == 0) continue;
    layout.used.push_back(type);
    if (layout.classes.of(type) == 0) layout.main_used.push_back(type);
  }
  choose_sources(layout, model);
  layout.allows_rows =
      layout.of_rows != PairSource::kTable || layout.main_used.size() <= kMostTypesInRows;
  return layout;
}

void choose_sources(PairLayout& layout, const PairModel& model) {
  layout.unit = {};
  for (const std::size_t a : layout.main_used) {
    for (const std::size_t b : layout.main_used) {
      if (!model.of(a, b).interacts()) continue;
      layout.unit.epsilon = std::max(layout.unit.epsilon, model.of(a, b).epsilon);
      layout.unit.sigma = std::max(layout.unit.sigma, model.of(a, b).sigma);
    }
  }
  if (layout.unit.epsilon == 0) layout.unit = model.largest();
  if (layout.unit.epsilon == 0) layout.unit = {1, layout.classes.longest_cutoff()};

  layout.of_rows = layout.of_singles = PairSource::kTable;
  if (model.shapes.empty() && !model.diameters && layout.used.size() > kMostTypesBeforeRule) {
    if (const auto rule = find_rule(model, layout.used)) {
      layout.of_rows = layout.of_singles = PairSource::kRule;
      layout.is_geometric = *rule;
    }
  }
  if (is_one_kind(model, layout.main_used)) {
    layout.of_rows = PairSource::kOneKind;
    if (layout.classes.count == 1) layout.of_singles = PairSource::kOneKind;
  }
}

}  // namespace loup
