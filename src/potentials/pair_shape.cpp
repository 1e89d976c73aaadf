#include "potentials/pair_shape.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

namespace loup {
namespace {

/// The tail of one curve. Each shell is a fifth wider than the one before, and is summed by
/// Gauss-Legendre quadrature. Far out, a power law makes the shells a geometric series.
PairTail tail_of(const Curve& curve, double cutoff, int dimension) {
  constexpr std::array kNodes{-0.9061798459386640, -0.5384693101056831, 0.0, 0.5384693101056831,
                              0.9061798459386640};
  constexpr std::array kWeights{0.2369268850561891, 0.4786286704993665, 0.5688888888888889,
                                0.4786286704993665, 0.2369268850561891};
  constexpr double kGrowth = 1.2;
  constexpr int kShells = 120;
  const double surface = 2 * (dimension - 1) * std::numbers::pi;
  double energy = 0, shell = 0, before = 0;
  for (int n = 0; n < kShells; ++n) {
    const double inner = cutoff * std::pow(kGrowth, n), half = inner * (kGrowth - 1) / 2;
    before = std::exchange(shell, 0);
    for (std::size_t k = 0; k < kNodes.size(); ++k) {
      const double r = inner + half * (1 + kNodes[k]);
      shell += kWeights[k] * half * surface * std::pow(r, dimension - 1) * curve.at(r).energy;
    }
    energy += shell;
    if (std::abs(shell) + std::abs(before) <= 1e-15 * std::abs(energy)) shell = before = 0;
    if (shell == 0 && before == 0 && n > 0) break;
  }
  if (shell != 0) {
    const double ratio = shell / before;
    energy += std::abs(ratio) < 0.999 ? shell * ratio / (1 - ratio) : NAN;
  }
  // The integral of r * force follows by parts.
  return {energy,
          dimension * energy + surface * std::pow(cutoff, dimension) * curve.at(cutoff).energy};
}

}  // namespace

PairShape::PairShape(std::vector<Term> terms, double range)
    : terms_(std::move(terms)), range_(range) {
  for (const Term& term : terms_) {
    const Curve& curve = curves_.emplace_back(
        term.table ? Curve(term.table)
                   : Curve(term.style->compiled.energy.with_fixed(term.values)));
    ends_.push_back(term.truncation == Truncation::kCut
                        ? PotentialValue()
                        : end_for(term.truncation, curve.at(just_inside(term.cutoff))));
  }
}

void PairShape::at(std::span<const double> distances, std::span<PotentialValue> values) const {
  thread_local std::vector<double> own;
  thread_local std::vector<PotentialValue> parts;
  own.resize(distances.size());
  parts.resize(distances.size());
  std::ranges::fill(values, PotentialValue());
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    const Term& term = terms_[t];
    for (std::size_t n = 0; n < own.size(); ++n)
      own[n] = std::min(distances[n], just_inside(range_)) * term.length;
    curves_[t].at(own, parts);
    for (std::size_t n = 0; n < own.size(); ++n) {
      if (own[n] >= term.cutoff) continue;
      if (term.truncation != Truncation::kCut)
        parts[n] = truncated(parts[n], own[n], term.cutoff, ends_[t]);
      values[n].energy += term.energy * parts[n].energy;
      values[n].force += term.energy * term.length * parts[n].force;
    }
  }
}

PotentialValue PairShape::at(double distance) const {
  PotentialValue value;
  at({&distance, 1}, {&value, 1});
  return value;
}

PairShape::Samples PairShape::sample() const {
  constexpr std::size_t kCount = 280;  // which reaches a thousandth of the range
  Samples samples{{range_}, std::vector<PotentialValue>(kCount)};
  while (samples.distances.size() < kCount)
    samples.distances.push_back(samples.distances.back() / 1.025);
  at(samples.distances, samples.values);
  return samples;
}

double PairShape::wall(double height) const {
  const auto [distances, values] = sample();
  const auto found =
      std::ranges::find_if(values, [&](const PotentialValue& v) { return !(v.energy < height); });
  return found == values.end() ? 0 : distances[found - values.begin()];
}

double PairShape::barrier() const {
  const auto [distances, values] = sample();
  const auto top = std::ranges::max_element(values, {}, &PotentialValue::energy);
  const auto well = std::ranges::min_element(values.begin(), top + 1, {}, &PotentialValue::energy);
  const bool collapses = top->energy > 0 && values.back().energy < well->energy - kCoreEnergy;
  return collapses ? distances[top - values.begin()] : 0;
}

/// With a well and a core, they are the depth and the place where the energy crosses zero, as for
/// Lennard-Jones. With just a core, they are 1 and the place where the energy is 1.
PairShape::Scales PairShape::estimate_scales() const {
  const auto [distances, values] = sample();
  const auto end = std::ranges::find_if(
      values, [](const PotentialValue& value) { return !std::isfinite(value.energy); });
  if (end == values.begin()) return {1, range_};
  const auto top = std::ranges::max_element(values.begin(), end, {}, &PotentialValue::energy);
  const auto bottom =
      std::ranges::min_element(values.begin(), top + 1, {}, &PotentialValue::energy);
  const bool has_well = -bottom->energy > 1e-3 * std::min(1.0, top->energy);
  if (top->energy <= (has_well ? 0 : 2)) {
    double most = std::abs(top->energy);
    for (auto value = values.begin();
         value != end && distances[value - values.begin()] > range_ / 4; ++value)
      most = std::max(most, std::abs(value->energy));
    const auto is_zero = [](const PotentialValue& value) { return value.energy == 0; };
    return {most > 0 || std::all_of(values.begin(), end, is_zero) ? most : 1, range_};
  }
  const double level = has_well ? 0 : 1;
  const std::size_t k =
      std::find_if(bottom, top, [&](const PotentialValue& v) { return v.energy >= level; }) -
      values.begin();
  if (k == 0) return {values[0].energy, range_};
  const double part = (values[k].energy - level) / (values[k].energy - values[k - 1].energy);
  return {has_well ? -bottom->energy : 1,
          std::max(std::lerp(distances[k], distances[k - 1], part), range_ / 30)};
}

PairTail PairShape::tail(double cutoff, int dimension) const {
  PairTail sum;
  for (std::size_t t = 0; t < terms_.size(); ++t) {
    const Term& term = terms_[t];
    if (!term.has_tail) continue;
    const PairTail own =
        tail_of(curves_[t], std::min(term.cutoff, cutoff * term.length), dimension);
    const double unit = term.energy / std::pow(term.length, dimension);
    sum = {sum.energy + unit * own.energy, sum.virial + unit * own.virial};
  }
  return sum;
}

}  // namespace loup
