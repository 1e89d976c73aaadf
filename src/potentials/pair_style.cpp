#include "potentials/pair_style.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/suggest.hpp"
#include "formula/parser.hpp"
#include "potentials/coefficient_words.hpp"

namespace loup {
namespace {

double mix_lengths(double x, double y, Mixing rule) {
  if (rule == Mixing::kSixthPower) return std::pow((std::pow(x, 6) + std::pow(y, 6)) / 2, 1.0 / 6);
  return rule == Mixing::kGeometric ? std::sqrt(x * y) : (x + y) / 2;
}

std::vector<Parameter> declared_values(const PairStyle& style) {
  std::vector<Parameter> values = style.parameters;
  values.push_back(style.value(values.size()));
  return values;
}

}  // namespace

void PairStyle::compile(std::optional<Formula> own_energy) {
  const auto of_values = [&](const std::string& text, double fallback) {
    return text.empty() ? Formula(fallback) : parse_formula(text, value_names());
  };
  if (!own_energy) own_energy = is_table() ? Formula() : parse_formula(energy, energy_inputs());
  compiled = {std::move(*own_energy), of_values(strength, kNotGiven), of_values(size, kNotGiven),
              of_values(range, 0), of_values(condition, 1)};
}

std::vector<std::string> PairStyle::value_names() const { return names_of(declared_values(*this)); }

std::vector<std::string> PairStyle::energy_inputs() const {
  std::vector<std::string> names = value_names();
  names.insert(names.begin(), "r");
  return names;
}

std::size_t PairStyle::place_of(std::string_view value_name) const {
  const std::vector<std::string> names = value_names();
  return std::ranges::find(names, value_name) - names.begin();
}

const Parameter& PairStyle::value(std::size_t place) const {
  static const Parameter cutoff{
      "cutoff", {.length = 1}, Parameter::kPositive, Parameter::kLikeLength};
  return place < parameters.size() ? parameters[place] : cutoff;
}

std::vector<double> PairStyle::mix(std::span<const double> a, std::span<const double> b,
                                   Mixing rule) const {
  const auto length_of = [&](std::size_t k, double number) {
    return value(k).mix == Parameter::kInverseSquare ? 1 / std::sqrt(std::abs(number)) : number;
  };
  double weight = 1;
  if (rule == Mixing::kSixthPower) {
    const auto is_sigma = [](const Parameter& one) {
      return one.mix == Parameter::kLikeSigma || one.mix == Parameter::kInverseSquare;
    };
    const std::size_t k = std::ranges::find_if(parameters, is_sigma) - parameters.begin();
    const double x = length_of(k, a[k]), y = length_of(k, b[k]), sigma = mix_lengths(x, y, rule);
    if (sigma > 0) weight = std::pow(x * y / (sigma * sigma), 3);
  }
  const auto mean = [&](std::size_t k, double x, double y) {
    const double sign = x < 0 || y < 0 ? -1 : 1;
    switch (value(k).mix) {
      case Parameter::kUnmixed:
        return kNotGiven;
      case Parameter::kGeometric:
        return sign < 0 ? kNotGiven : std::sqrt(x * y);
      case Parameter::kArithmetic:
        return (x + y) / 2;
      case Parameter::kLikeEpsilon:
        return sign * std::sqrt(std::abs(x * y)) * weight;
      case Parameter::kInverseSquare:
        return sign / std::pow(mix_lengths(length_of(k, x), length_of(k, y), rule), 2);
      default:
        return mix_lengths(x, y, rule);
    }
  };
  std::vector<double> mixed(value_count());
  for (std::size_t k = 0; k < mixed.size(); ++k) mixed[k] = mean(k, a[k], b[k]);
  return mixed;
}

void PairStyle::read_words(std::string_view layout, std::span<const std::string> words,
                           std::span<double> values) const {
  read_coefficient_words(declared_values(*this), layout, words, values);
}

std::string PairStyle::write_words(std::string_view layout, std::span<const double> values,
                                   bool in_full) const {
  return write_coefficient_words(declared_values(*this), layout, values, in_full);
}

PairStylePointer find_pair_style(std::string_view name) {
  const auto found = std::ranges::find(pair_styles(), name, &PairStyle::name);
  return found == pair_styles().end() ? nullptr : *found;
}

LammpsPairStyle find_lammps_pair_style(std::string_view name) {
  for (const PairStylePointer& style : pair_styles()) {
    const auto form = std::ranges::find(style->forms, name, &LammpsForm::name);
    if (form != style->forms.end()) return {style, &*form};
  }
  return {};
}

}  // namespace loup
