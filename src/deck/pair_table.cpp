#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/suggest.hpp"
#include "deck/tables.hpp"
#include "forces/pair_kernel.hpp"

namespace loup::deck {
namespace {

using TypePair = std::array<int, 2>;

/// The mixture's loop works in floats, where sigma^12 must not vanish.
constexpr double kWidestSigmaRatio = 100;
constexpr double kLongestCutoff = 1e8;  // in sigma

struct Value {
  std::string_view key;
  std::optional<double> PairCoeff::*given;
  double PairParameters::*used;
  Range range;
};

constexpr std::array kValues{
    Value{"epsilon", &PairCoeff::epsilon, &PairParameters::epsilon, kNotNegative},
    Value{"sigma", &PairCoeff::sigma, &PairParameters::sigma, kLength},
    Value{"cutoff", &PairCoeff::cutoff, &PairParameters::cutoff, kLength},
};

TypePair read_types(Section& coeff, std::size_t type_count) {
  const auto types = coeff.require<std::vector<std::int64_t>>("types", "[1, 2]", {1});
  if (types.size() != 2) coeff.fail("types", "needs two type numbers, as in [1, 2]");
  const auto [low, high] = std::minmax(types[0], types[1]);
  if (high > static_cast<std::int64_t>(type_count)) {
    coeff.fail("types", fmt::format("there is no type {}; the system has {}", high, type_count));
  }
  return {static_cast<int>(low - 1), static_cast<int>(high - 1)};
}

/// The start file's values, overridden by [[pair.coeff]].
std::map<TypePair, PairCoeff> read_coeffs(Section& pair, const StartFile& start,
                                          const PairParameters& common, std::size_t type_count,
                                          bool is_soft) {
  std::map<TypePair, PairCoeff> coeffs;
  for (const PairCoeff& coeff : start.pairs) {
    coeffs[{std::min(coeff.types[0], coeff.types[1]), std::max(coeff.types[0], coeff.types[1])}] =
        coeff;
  }
  for (const Value& value : kValues) {
    const bool differs =
        std::any_of(start.pairs.begin(), start.pairs.end(), [&](const PairCoeff& c) {
          return (c.*value.given).value_or(common.*value.used) != common.*value.used;
        });
    if (differs && pair.has(value.key)) {
      pair.warn(value.key, "the start file's own values come first; [[pair.coeff]] overrides them");
    }
  }
  std::set<TypePair> seen;
  for (Section& coeff : pair.tables("coeff")) {
    coeff.allow({"types", "epsilon", "sigma", "cutoff"});
    if (is_soft) coeff.allow({"types", "epsilon", "cutoff"});
    const TypePair types = read_types(coeff, type_count);
    if (!seen.insert(types).second) coeff.fail("types", "this pair already has a [[pair.coeff]]");
    for (const Value& value : kValues) {
      if (const auto given = coeff.find<double>(value.key, value.range))
        coeffs[types].*value.given = given;
    }
  }
  return coeffs;
}

void check_scales(const Section& pair, const PairModel& model) {
  const PairParameters largest = model.largest();
  const PairParameters smallest = model.smallest();
  if (!largest.interacts()) return;
  if (smallest.sigma < kLength.low || largest.sigma > kLength.high ||
      largest.sigma > kWidestSigmaRatio * smallest.sigma) {
    pair.fail(
        "sigma",
        fmt::format("runs from {:g} to {:g}, but must stay within a factor of {:g} and "
                    "between {:g} and {:g}",
                    smallest.sigma, largest.sigma, kWidestSigmaRatio, kLength.low, kLength.high));
  }
  if (largest.cutoff > kLongestCutoff * smallest.sigma) {
    pair.fail("cutoff", fmt::format("must be at most {:g} sigma", kLongestCutoff));
  }
  for (const PairParameters& values : model.pairs) {
    if (values.interacts() && values.cutoff < values.sigma / 2) {
      pair.fail("cutoff",
                fmt::format("{:g} is less than half the sigma of {:g}; it is a length, not "
                            "a multiple of sigma",
                            values.cutoff, values.sigma));
    }
  }
  if (std::ranges::any_of(model.pairs, [](const PairParameters& values) {
        return values.interacts() && values.cutoff < values.sigma;
      })) {
    pair.warn("cutoff", "is less than sigma; it is a length, not a multiple of sigma");
  }
}

}  // namespace

PairModel read_pair(Section pair, const StartFile& file) {
  pair.allow({"style", "cutoff", "epsilon", "sigma", "truncation", "tail", "mixing", "coeff"});
  PairModel model;
  const auto styles = names_of(pair_styles(find_simd_target("auto")));
  model.style = styles[pair.choose("style", styles)];
  const bool is_soft = find_pair_style(model.style).is_soft;
  if (is_soft) pair.allow({"style", "cutoff", "epsilon", "coeff"});
  const StartFile no_file;  // a file's coefficients are those of Lennard-Jones
  const StartFile& start = is_soft ? no_file : file;
  const Box& box = file.system.box;
  model.types = file.system.topology.types.size();
  PairParameters common;
  common.cutoff = pair.find<double>("cutoff", kLength).value_or(0);
  common.epsilon = pair.get("epsilon", 1.0, kNotNegative);
  common.sigma = is_soft ? 1 : pair.get("sigma", 1.0, kLength);
  const std::string truncation =
      is_soft ? "cut"
              : pair.get<std::string>("truncation",
                                      start.truncation.empty() ? "cut" : start.truncation);
  model.truncation = static_cast<Truncation>(
      pair.place_of(truncation, {kTruncationNames.begin(), kTruncationNames.end()}, "truncation"));
  if (!start.truncation.empty() && truncation != start.truncation) {
    pair.warn("truncation", "the start file was written for " + start.truncation);
  }
  model.tail = !is_soft && pair.get("tail", false);
  if (model.tail && std::count(box.periodic.begin(), box.periodic.end(), true) < box.dimension) {
    pair.fail("tail", "assumes a uniform fluid, so every axis must be periodic");
  }
  if (model.tail && model.truncation != Truncation::kCut) {
    pair.fail("tail", "corrects the unshifted potential, so it needs truncation = \"cut\"");
  }
  const auto mixing =
      is_soft ? Mixing::kGeometric : static_cast<Mixing>(pair.choose("mixing", kMixingNames));

  const std::map<TypePair, PairCoeff> coeffs =
      read_coeffs(pair, start, common, model.types, is_soft);
  model.pairs.resize(model.types * model.types);
  bool mixing_matters = false;
  const auto resolve = [&](int a, int b, PairParameters values) {
    const auto found = coeffs.find({a, b});
    const PairCoeff given = found != coeffs.end() ? found->second : PairCoeff();
    for (const Value& value : kValues)
      values.*value.used = (given.*value.given).value_or(values.*value.used);
    if (values.cutoff == 0 && !given.cutoff) pair.fail_missing("cutoff", "2.5");
    if (is_soft) values.sigma = values.cutoff;
    mixing_matters |= a != b && !given.sigma && model.of(a, a).sigma != model.of(b, b).sigma;
    model.pairs[a * model.types + b] = model.pairs[b * model.types + a] = values;
  };
  const auto types = static_cast<int>(model.types);
  for (int a = 0; a < types; ++a) resolve(a, a, common);
  for (int a = 0; a < types; ++a) {
    for (int b = a + 1; b < types; ++b) resolve(a, b, mix(model.of(a, a), model.of(b, b), mixing));
  }
  if (mixing_matters && !start.pairs.empty() && !pair.has("mixing")) {
    pair.warn("mixing",
              "the start file has no cross terms, and loup mixes by lorentz-berthelot; "
              "LAMMPS's default is geometric");
  }
  check_scales(pair, model);
  for (const PairCoeff& earlier : start.earlier_pairs) {
    const PairParameters& now = model.of(earlier.types[0], earlier.types[1]);
    if (earlier.epsilon == now.epsilon && earlier.sigma == now.sigma) continue;
    pair.warn("",
              fmt::format("types {} and {} had epsilon {:g} and sigma {:g} in the run that wrote "
                          "the start file, and now have {:g} and {:g}",
                          earlier.types[0] + 1, earlier.types[1] + 1, earlier.epsilon.value_or(0),
                          earlier.sigma.value_or(0), now.epsilon, now.sigma));
    break;
  }
  return model;
}

}  // namespace loup::deck
