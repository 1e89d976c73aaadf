#include "forces/tail.hpp"

#include <algorithm>
#include <cmath>

#include "system/used_types.hpp"

namespace loup {
namespace {

/// A sum over all pairs of particles would take too long. So each particle is shared between the
/// two nearest of some evenly spaced diameters, in whole parts, which add up alike on any number of
/// ranks. The error is of second order in the spacing, and near 1e-6.
std::vector<double> sum_stretched_pairs(const PairModel& model, const Topology& topology,
                                        int dimension) {
  constexpr std::size_t kPoints = 512;
  constexpr double kParts = 1 << 24;
  double least = HUGE_VAL, largest = 0;
  for (const auto& [low, high] : model.diameters_of_type) {
    if (high > 0) least = std::min(least, low);
    largest = std::max(largest, high);
  }
  const double spacing = std::max(largest - least, 1e-9 * largest) / (kPoints - 1);
  std::vector<std::int64_t> parts(model.types * kPoints);
  const ranks::Slice own = ranks::slice_of(topology.size());
  for (std::size_t p = own.begin; p < own.end; ++p) {
    const double place = (topology.diameter_at(p) - least) / spacing;
    const std::size_t below = std::min(static_cast<std::size_t>(place), kPoints - 2);
    const std::int64_t upper = std::llround((place - static_cast<double>(below)) * kParts);
    parts[topology.type_at(p) * kPoints + below] += std::llround(kParts) - upper;
    parts[topology.type_at(p) * kPoints + below + 1] += upper;
  }
  ranks::sum(parts);

  const auto share = [&](std::size_t type, std::size_t k) {
    return static_cast<double>(parts[type * kPoints + k]) / kParts;
  };
  const auto diameter = [&](std::size_t k) { return least + spacing * static_cast<double>(k); };
  std::vector<double> sums(model.types * model.types);
  for (std::size_t k = 0; k < kPoints; ++k) {
    std::vector<double> around(model.types);  // of a particle at point k, with each type
    for (std::size_t j = 0; j < kPoints; ++j) {
      const double volume = std::pow(model.diameters->mean(diameter(k), diameter(j)), dimension);
      for (std::size_t b = 0; b < model.types; ++b) around[b] += share(b, j) * volume;
    }
    for (std::size_t a = 0; a < model.types; ++a) {
      for (std::size_t b = 0; share(a, k) > 0 && b < model.types; ++b)
        sums[a * model.types + b] += share(a, k) * around[b];
    }
  }
  return sums;
}

}  // namespace

TailCorrection::TailCorrection(const PairModel& model, const Topology& topology, int dimension)
    : dimension_(dimension), counts_(count_types(topology)) {
  if (model.diameters) stretched_pairs_ = sum_stretched_pairs(model, topology, dimension);
}

ForceSums TailCorrection::times_volume(const PairModel& model) const {
  ForceSums sums;
  for (std::size_t a = 0; model.tail && a < model.types; ++a) {
    for (std::size_t b = 0; b < model.types; ++b) {
      if (!model.of(a, b).interacts()) continue;
      const PairTail tail = model.tail_of(a, b, dimension_);
      const double pairs =
          (model.diameters ? stretched_pairs_[a * model.types + b]
                           : static_cast<double>(counts_[a]) * static_cast<double>(counts_[b])) /
          2;
      sums.energy += pairs * tail.energy;
      for (int k = 0; k < dimension_; ++k) sums.virial[k] += pairs * tail.virial / dimension_;
    }
  }
  return sums;
}

}  // namespace loup
