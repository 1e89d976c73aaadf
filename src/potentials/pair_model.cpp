#include "potentials/pair_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace loup {
namespace {

/// Bounds on the mean of the diameters, for any two particles of these types.
std::array<double, 2> stretch_of(const PairModel& model, std::size_t a, std::size_t b) {
  if (!model.diameters) return {1, 1};
  const auto &x = model.diameters_of_type[a], &y = model.diameters_of_type[b];
  if (x[1] == 0 || y[1] == 0) return {};
  const DiameterMixing plain{model.diameters->is_geometric};
  const double most_apart = std::max(x[1] - y[0], y[1] - x[0]);
  const double growth = std::max(-model.diameters->nonadditivity, 0.0) * most_apart;
  return {plain.mean(x[0], y[0]), plain.mean(x[1], y[1]) * (1 + growth)};
}

template <class Order>
PairParameters first_in(Order order, const PairModel& model) {
  PairParameters first;
  for_each_type_pair(model.types, [&](int a, int b) {
    const double stretch = std::ranges::min(stretch_of(model, a, b), order);
    const auto [epsilon, sigma, cutoff] = model.of(a, b);
    const PairParameters pair{epsilon, stretch * sigma, stretch * cutoff};
    if (!pair.interacts()) return;
    if (!first.interacts()) first = pair;
    first = {std::min(first.epsilon, pair.epsilon, order), std::min(first.sigma, pair.sigma, order),
             std::min(first.cutoff, pair.cutoff, order)};
  });
  return first;
}

}  // namespace

double PairModel::reach(std::size_t a, std::size_t b) const {
  return of(a, b).interacts() ? of(a, b).cutoff * stretch_of(*this, a, b)[1] : 0;
}

PairParameters PairModel::largest() const { return first_in(std::greater(), *this); }
PairParameters PairModel::smallest() const { return first_in(std::less(), *this); }

PotentialValue PairModel::plain_value(std::size_t a, std::size_t b, double r) const {
  const PairParameters& pair = of(a, b);
  if (!shapes.empty()) {
    const PotentialValue value = shapes[shape_number(a, b)].at(r / pair.sigma);
    return {pair.epsilon * value.energy, pair.epsilon / pair.sigma * value.force};
  }
  const double s2 = pair.sigma * pair.sigma / (r * r);
  const double s6 = s2 * s2 * s2;
  return {4 * pair.epsilon * s6 * (s6 - 1), 24 * pair.epsilon * s6 * (2 * s6 - 1) / r};
}

PairTail PairModel::tail_of(std::size_t a, std::size_t b, int dimension) const {
  const PairParameters& pair = of(a, b);
  if (!shapes.empty()) {
    const PairTail own = shapes[shape_number(a, b)].tail(pair.cutoff / pair.sigma, dimension);
    const double unit = pair.epsilon * std::pow(pair.sigma, dimension);
    return {unit * own.energy, unit * own.virial};
  }
  const double s6 = std::pow(pair.sigma / pair.cutoff, 6);
  const double shell = 2 * (dimension - 1) * std::numbers::pi * std::pow(pair.cutoff, dimension);
  const double repulsion = 4 * pair.epsilon * shell * s6 * s6 / (12 - dimension);
  const double attraction = 4 * pair.epsilon * shell * s6 / (6 - dimension);
  return {repulsion - attraction, 12 * repulsion - 6 * attraction};
}

bool PairModel::operator==(const PairModel& other) const {
  return truncation == other.truncation && tail == other.tail && pairs == other.pairs &&
         shapes == other.shapes && shape_numbers == other.shape_numbers &&
         diameters == other.diameters && change == other.change;
}

ExactPairs::ExactPairs(PairModel model) : model_(std::move(model)), ends_(model_.pairs.size()) {
  for_each_type_pair(model_.truncation == Truncation::kCut ? 0 : model_.types, [&](int a, int b) {
    if (!model_.of(a, b).interacts()) return;
    ends_[a * model_.types + b] = ends_[b * model_.types + a] =
        end_for(model_.truncation, model_.plain_value(a, b, just_inside(model_.of(a, b).cutoff)));
  });
}

PotentialValue ExactPairs::at(std::size_t a, std::size_t b, double r, double stretch) const {
  const PairParameters& pair = model_.of(a, b);
  r /= stretch;
  if (!pair.interacts() || r >= pair.cutoff) return {};
  const PotentialValue value =
      truncated(model_.plain_value(a, b, r), r, pair.cutoff, ends_[a * model_.types + b]);
  return {value.energy, value.force / stretch};
}

}  // namespace loup
