#include "potentials/pair_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace loup {
namespace {

template <class Order>
PairParameters first_in(Order order, const std::vector<PairParameters>& pairs) {
  PairParameters first;
  for (const PairParameters& pair : pairs) {
    if (!pair.interacts()) continue;
    if (!first.interacts()) first = pair;
    first = {std::min(first.epsilon, pair.epsilon, order), std::min(first.sigma, pair.sigma, order),
             std::min(first.cutoff, pair.cutoff, order)};
  }
  return first;
}

}  // namespace

PairParameters mix(const PairParameters& a, const PairParameters& b, Mixing mixing) {
  const auto length = [&](double x, double y) {
    if (mixing == Mixing::kSixthPower)
      return std::pow((std::pow(x, 6) + std::pow(y, 6)) / 2, 1.0 / 6);
    return mixing == Mixing::kGeometric ? std::sqrt(x * y) : (x + y) / 2;
  };
  const double sigma = length(a.sigma, b.sigma);
  const double weight = mixing == Mixing::kSixthPower && sigma > 0
                            ? std::pow(a.sigma * b.sigma / (sigma * sigma), 3)
                            : 1;
  return {std::sqrt(a.epsilon * b.epsilon) * weight, sigma, length(a.cutoff, b.cutoff)};
}

PairParameters PairModel::largest() const { return first_in(std::greater(), pairs); }
PairParameters PairModel::smallest() const { return first_in(std::less(), pairs); }

}  // namespace loup
