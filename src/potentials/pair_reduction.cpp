#include "potentials/pair_reduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "loup/error.hpp"
#include "system/diameters.hpp"

namespace loup {
namespace {

using Terms = std::vector<PairShape::Term>;

/// Drops the last few bits, in which the same ratio differs from one pair of types to the next.
double without_noise(double value) {
  int exponent = 0;
  const double mantissa = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(mantissa, 46)), exponent - 46);
}

bool has_effect(const PairLayer& layer, int a, int b) {
  if (!layer.acts_on(a, b)) return false;
  const std::span<const double> values = layer.of(a, b);
  if (layer.style->is_lennard_jones()) return std::ranges::min(values) > 0;
  return layer.range(a, b) > 0 && layer.style->compiled.strength.number(values) != 0;
}

class Reduction {
 public:
  explicit Reduction(const PairPotential& potential) : potential_(potential) {
    const PairLayer* first = nullptr;  // that has an effect
    for_each_type_pair(potential.types(), [&](int a, int b) {
      int count = 0;
      for (const PairLayer& layer : potential.layers) {
        if (!has_effect(layer, a, b)) continue;
        if (first == nullptr) first = &layer;
        ends_alike_ = ends_alike_ && ++count == 1 && layer.truncation == first->truncation;
        is_lennard_jones_ =
            is_lennard_jones_ && layer.style->is_lennard_jones() && layer.tail == first->tail;
        model_.tail = model_.tail || layer.tail;
      }
    });
    if (ends_alike_)
      model_.truncation = (first != nullptr ? *first : potential.layers[0]).truncation;
    model_.types = potential.types();
    model_.pairs.resize(model_.types * model_.types);
    model_.diameters = potential.diameters;
  }

  PairModel finish() && {
    std::vector<std::uint32_t> numbers(is_lennard_jones_ && ends_alike_ ? 0 : model_.pairs.size());
    for_each_type_pair(model_.types, [&](int a, int b) {
      const auto [pair, number] = numbers.empty() ? lennard_jones(a, b) : reduce_pair(a, b);
      model_.pairs[a * model_.types + b] = model_.pairs[b * model_.types + a] = pair;
      if (!numbers.empty()) numbers[a * model_.types + b] = numbers[b * model_.types + a] = number;
    });
    for (const auto& [terms, range] : shapes_) model_.shapes.emplace_back(*terms, range);
    if (shapes_.size() > 1) model_.shape_numbers = std::move(numbers);
    return std::move(model_);
  }

 private:
  struct Reduced {
    PairParameters pair;
    std::uint32_t shape = 0;
  };

  [[nodiscard]] Reduced lennard_jones(int a, int b) const {
    for (const PairLayer& layer : potential_.layers) {
      const std::span<const double> values = layer.of(a, b);
      if (has_effect(layer, a, b)) return {{values[0], values[1], values[2]}};
    }
    return {};
  }

  /// In the run's units.
  [[nodiscard]] Terms terms_of(int a, int b) const {
    Terms terms;
    for (const PairLayer& layer : potential_.layers) {
      if (!has_effect(layer, a, b)) continue;
      const PairStyle& style = *layer.style;
      const std::span<const double> values = layer.of(a, b);
      if (style.compiled.condition.number(values) == 0) {
        throw InputError(fmt::format("for types {} and {}, the style {} needs {}", a + 1, b + 1,
                                     style.name, style.condition));
      }
      const TablePointer table =
          style.is_table() ? layer.tables[static_cast<std::size_t>(values[0])] : nullptr;
      if (table && (values[1] <= table->first() || values[1] > table->last() * (1 + 1e-14))) {
        throw InputError(fmt::format(
            "the cutoff of types {} and {} must lie within their table, from {:g} to {:g}", a + 1,
            b + 1, table->first(), table->last()));
      }
      terms.push_back({.style = layer.style,
                       .values = {values.begin(), values.end()},
                       .table = table,
                       .cutoff = layer.range(a, b),
                       .truncation = layer.truncation,
                       .has_tail = layer.tail});
    }
    return terms;
  }

  /// Puts a term into the units that its style declares, and returns these; zeros if it has none.
  static PairShape::Scales to_declared_units(PairShape::Term& term) {
    const PairStyle& style = *term.style;
    const PairShape::Scales units{std::abs(style.compiled.strength.number(term.values)),
                                  style.compiled.size.number(term.values)};
    if (!(units.energy > 0 && units.length > 0 && std::isfinite(units.energy * units.length)))
      return {};
    for (std::size_t k = 0; k < term.values.size(); ++k) {
      const auto [energy, length] = style.value(k).dimension;
      const double unit = std::pow(units.energy, energy) * std::pow(units.length, length);
      term.values[k] = style.compiled.energy.uses(k + 1) ? without_noise(term.values[k] / unit) : 0;
    }
    return units;
  }

  Reduced reduce_pair(int a, int b) {
    Terms terms = terms_of(a, b);
    if (terms.empty()) return {};
    const double cutoff = std::ranges::max(terms, {}, &PairShape::Term::cutoff).cutoff;
    if (ends_alike_)
      terms[0] = {terms[0].style, terms[0].values,  terms[0].table,   1, 1,
                  HUGE_VAL,       Truncation::kCut, terms[0].has_tail};
    PairShape::Scales units = ends_alike_ ? to_declared_units(terms[0]) : PairShape::Scales{};
    if (units.energy == 0) {
      const auto [known, is_new] = estimates_.try_emplace(terms);
      if (is_new) known->second = PairShape(terms, cutoff).estimate_scales();
      units = known->second;
      if (units.energy == 0) return {};
      for (PairShape::Term& term : terms) {
        term.length = units.length;
        term.energy = 1 / units.energy;
      }
    }
    const auto [known, is_new] = numbers_.try_emplace(std::move(terms), shapes_.size());
    if (is_new) shapes_.emplace_back(&known->first, 0);
    if (shapes_.size() > kMostPairShapes) {
      throw InputError(fmt::format(
          "more than {} pairs of types have potentials that differ in more than their scales of "
          "energy and length; use fewer types, or diameters",
          kMostPairShapes));
    }
    double& range = shapes_[known->second].second;
    range = std::max(range, cutoff / units.length);
    return {{units.energy, units.length, cutoff}, known->second};
  }

  const PairPotential& potential_;
  PairModel model_;
  bool ends_alike_ = true;  // each pair has one term at most, and all have one truncation
  bool is_lennard_jones_ = true;
  std::map<Terms, PairShape::Scales> estimates_;
  std::map<Terms, std::uint32_t> numbers_;
  std::vector<std::pair<const Terms*, double>> shapes_;  // with their ranges
};

}  // namespace

PairModel reduce(PairPotential potential) {
  PairModel model = Reduction(potential).finish();
  model.potential = std::make_shared<const PairPotential>(std::move(potential));
  return model;
}

PairModel reduce_changing(std::span<const PairPotential> samples,
                          std::shared_ptr<const PairChange> change) {
  const std::size_t types = samples[0].types();
  PairModel lists{.types = types,
                  .pairs = std::vector<PairParameters>(types * types),
                  .diameters = samples[0].diameters,
                  .potential = std::make_shared<const PairPotential>(samples[0]),
                  .change = std::move(change)};
  for (const PairPotential& sample : samples) {
    const PairModel model = reduce(sample);
    lists.tail = lists.tail || model.tail;
    for_each_type_pair(types, [&](int a, int b) {
      PairParameters& pair = lists.pairs[a * types + b];
      pair = {std::max(pair.epsilon, model.of(a, b).epsilon),
              std::max(pair.sigma, model.of(a, b).sigma),
              std::max(pair.cutoff, sample.range(a, b))};
    });
  }
  const PairModel first = reduce(samples[0]);
  for_each_type_pair(types, [&](int a, int b) {
    PairParameters& pair = lists.pairs[a * types + b];
    // The size is only a scale for the skin. Rounded to the first one times a power of two, it
    // stays the same when a stage is made a little longer, and so do the bits.
    if (const double start = first.of(a, b).sigma; start > 0)
      pair.sigma = start * std::exp2(std::round(std::log2(pair.sigma / start)));
    // A pair that has no strength in any sample may still get some.
    if (pair.epsilon == 0 && pair.cutoff > 0) {
      for (const PairLayer& layer : samples[0].layers)
        pair.sigma = std::max(pair.sigma, layer.size(a, b));
      pair = {1, pair.sigma > 0 ? pair.sigma : pair.cutoff, pair.cutoff};
    }
    lists.pairs[b * types + a] = pair;
  });
  return lists;
}

void note_diameters(PairModel& model, const Topology& topology) {
  if (!model.diameters) return;
  std::vector<std::array<double, 2>> of_type = extremes_by_type(topology, topology.diameter);
  double least = HUGE_VAL, largest = 0;
  for (std::array<double, 2>& range : of_type) {
    least = std::min(least, range[0]);
    largest = std::max(largest, range[1]);
    if (range[1] == 0) range[0] = 0;
  }
  if (least <= 0) throw InputError("the potential needs every diameter to be above 0");
  if (largest > 0 && model.diameters->mean(least, largest) <= 0) {
    throw InputError(
        fmt::format("a nonadditivity of {:g} leaves the diameters {:g} and {:g} no positive mean",
                    model.diameters->nonadditivity, least, largest));
  }
  model.diameters_of_type = std::move(of_type);
}

}  // namespace loup
