#include "observables/bond_order.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/interruption.hpp"
#include "observables/pair_counts.hpp"

namespace loup {
namespace {

void add_harmonics(Harmonics& sums, int l, const Vec3& direction, int dimension) {
  static const auto roots = [] {
    std::array<double, kHighestDegree * kHighestDegree + 1> table{};
    for (std::size_t n = 0; n < table.size(); ++n) table[n] = std::sqrt(n);
    return table;
  }();
  std::complex<double> around = 1;  // (x + i y)^m
  double diagonal = 1;              // the polynomial of degree and order m
  for (int m = 0; m <= l; ++m) {
    if (m > 0) around *= std::complex(direction[0], direction[1]);
    if (m > 1) diagonal *= roots[2 * m - 1] / roots[2 * m];
    if (dimension == 2) continue;
    double before = 0;
    double polynomial = diagonal;
    for (int n = m + 1; n <= l; ++n) {
      const double next =
          ((2 * n - 1) * direction[2] * polynomial - roots[(n - 1) * (n - 1) - m * m] * before) /
          roots[n * n - m * m];
      before = std::exchange(polynomial, next);
    }
    sums[m] += polynomial * around;
  }
  if (dimension == 2) sums[0] += around;
}

}  // namespace

Harmonics sum_harmonics(int l, std::span<const Near> others, int dimension) {
  check_interruption(others.size() * static_cast<std::size_t>(l * l));
  Harmonics harmonics{};
  for (const Near& near : others)
    add_harmonics(harmonics, l, near.separation * (1 / std::sqrt(near.squared)), dimension);
  return harmonics;
}

NearestNeighbors::NearestNeighbors(Options& options, const AnalysisSetup& setup, double sigma) {
  const int dimension = setup.box.dimension;
  most_ = options.whole("neighbors", options.has("cutoff") ? 0 : 6 * (dimension - 1), 0, 1000);
  if (most_ == 0 && !options.has("cutoff")) options.fail("neighbors", "0 needs a cutoff");
  // Room for three times the neighbours. The mean density says little about a droplet's.
  const auto members = static_cast<double>(setup.group.count(setup.topology.size()));
  const double each = std::clamp(setup.box.volume() / members, std::pow(sigma, dimension),
                                 std::pow(2 * sigma, dimension));
  const double room = 3 * static_cast<double>(most_) * each;
  cutoff_ = options.positive("cutoff", std::pow(room / ball_volume(1, dimension), 1.0 / dimension));
  require_cutoff_in_scale(options, cutoff_, setup.box);
}

std::span<Near> NearestNeighbors::choose(std::span<Near> others) const {
  const auto has_no_direction = [](const Near& near) { return near.squared == 0; };
  others = {others.begin(), std::remove_if(others.begin(), others.end(), has_no_direction)};
  // The order is that of the particles themselves, and not of the blocks that hold them.
  const auto nearness = [](const Near& near) {
    return std::tie(near.squared, near.index, near.separation[0], near.separation[1]);
  };
  if (most_ > 0 && others.size() > most_) {
    std::ranges::nth_element(others, others.begin() + static_cast<std::ptrdiff_t>(most_), {},
                             nearness);
    others = others.first(most_);
  }
  std::ranges::sort(others, {}, nearness);
  return others;
}

}  // namespace loup
