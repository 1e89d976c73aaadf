#include "system/diameters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/random.hpp"
#include "system/shuffle.hpp"
#include "system/slicing.hpp"

namespace loup {

Quantile uniform_diameters(double low, double high) {
  return [=](double fraction) { return std::lerp(low, high, fraction); };
}

Quantile normal_diameters(double mean, double deviation, double low, double high) {
  const auto below = [=](double diameter) {
    return std::erfc((mean - diameter) / (deviation * std::numbers::sqrt2));
  };
  return [=](double fraction) {
    const double wanted = std::lerp(below(low), below(high), fraction);
    double lower = low, upper = high;
    for (int halving = 0; halving < 50; ++halving) {
      const double middle = (lower + upper) / 2;
      (below(middle) < wanted ? lower : upper) = middle;
    }
    return lower;
  };
}

Quantile power_law_diameters(double exponent, double low, double high) {
  return [=, power = exponent + 1](double fraction) {
    const double span = std::log(high / low);
    const double rise =
        power == 0 ? fraction * span : std::log1p(fraction * std::expm1(power * span)) / power;
    return std::clamp(low * std::exp(rise), low, high);
  };
}

void draw_diameters(Topology& topology, const Quantile& quantile, std::uint64_t seed) {
  std::vector<std::size_t> order(topology.size());
  std::iota(order.begin(), order.end(), 0);
  shuffle_among_particles(order, topology, Random(seed, Purpose::kDiameters));
  const auto count = static_cast<double>(order.size());
  const ranks::Slice held = topology.held();
  topology.diameter.clear();
  for (std::size_t p = held.begin; p < held.end; ++p)
    topology.diameter.push_back(quantile((static_cast<double>(order[p]) + 0.5) / count));
  note_other_slices(topology);
}

std::vector<std::array<double, 2>> extremes_by_type(const Topology& topology,
                                                    std::span<const double> values) {
  std::vector<std::array<double, 2>> extremes(topology.types.size(), {HUGE_VAL, 0});
  const auto widen = [&](std::size_t type, double least, double most) {
    extremes[type] = {std::min(extremes[type][0], least), std::max(extremes[type][1], most)};
  };
  for (std::size_t k = 0; k < values.size(); ++k) widen(topology.type[k], values[k], values[k]);
  const auto of_ranks = topology.is_sliced ? ranks::gather(extremes) : extremes;
  for (std::size_t n = 0; n < of_ranks.size(); ++n)
    widen(n % extremes.size(), of_ranks[n][0], of_ranks[n][1]);
  return extremes;
}

void take_masses_of_spheres(Topology& topology) {
  // A data file gives densities, and their rounding shows in the masses.
  constexpr double kRoundingOfMass = 1e-5;
  const auto extremes = extremes_by_type(topology, topology.own_mass);
  for (std::size_t type = 0; type < extremes.size(); ++type) {
    const auto [least, most] = extremes[type];
    topology.types[type].mass = most > 0 ? (least + most) / 2 : 1;
    if (most > least * (1 + kRoundingOfMass)) topology.types[type].mass.reset();
  }
}

}  // namespace loup
