#include "observables/pair_counts.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace loup {

double ball_volume(double radius, int dimension) {
  return std::numbers::pi * radius * radius * (dimension == 3 ? 4 * radius / 3 : 1);
}

Domain::Relabel members_of(const Group& group, const Domain& domain,
                           std::span<const std::int32_t> kind_of_type) {
  Members::carry(group, domain);
  return [&group, &domain, kind_of_type](const Block& block, std::span<std::int32_t> types) {
    const Members members(group, domain, block);
    for (std::size_t k = 0; k < types.size(); ++k) {
      if (!kind_of_type.empty()) types[k] = kind_of_type[types[k]];
      if (!members.contains(k)) types[k] = -1;
    }
  };
}

std::vector<double> PairHistogram::count(const Domain& domain, const Group& group,
                                         std::span<const std::int32_t> kind_of_type,
                                         const ExclusionRule& excluded) const {
  Neighborhoods around(domain, members_of(group, domain, kind_of_type), range,
                       Neighborhoods::Pairs::kOnce, excluded);
  const double per_length = static_cast<double>(bins) / range;
  std::vector<std::int64_t> total(kinds * kinds * bins);
  PerThread<std::vector<std::int64_t>> counts(domain.team());  // whole numbers add up in any order
  const auto count_block = [&](Block& block, int thread) {
    counts[thread].resize(total.size());
    around.visit(block, thread, [&](std::size_t k, std::span<Near> others) {
      const std::size_t own = block.type[k], row = kinds, width = bins;
      std::int64_t* count = counts[thread].data();
      for (const Near& near : others) {
        const std::size_t other = near.type;
        const std::size_t bin = static_cast<std::uint32_t>(std::sqrt(near.squared) * per_length);
        ++count[(std::min(own, other) * row + std::max(own, other)) * width +
                std::min(bin, width - 1)];
      }
    });
  };
  run_long_loop([&] { around.domain().for_each_block(count_block); });
  for (int thread = 0; thread < domain.team().size(); ++thread) {
    for (std::size_t k = 0; k < counts[thread].size(); ++k) total[k] += counts[thread][k];
  }
  ranks::sum(total);
  return {total.begin(), total.end()};
}

void PairHistogram::add_around(std::span<const double> counts, std::size_t a, std::size_t b,
                               std::span<double> seen) const {
  const auto row = counts.subspan((std::min(a, b) * kinds + std::max(a, b)) * bins);
  for (std::size_t bin = 0; bin < bins; ++bin) seen[bin] += (a == b ? 2 : 1) * row[bin];
}

std::vector<double> PairHistogram::distances() const {
  std::vector<double> middles(bins);
  for (std::size_t bin = 0; bin < bins; ++bin)
    middles[bin] = range * static_cast<double>(2 * bin + 1) / static_cast<double>(2 * bins);
  return middles;
}

std::vector<double> PairHistogram::g(std::vector<double> seen_times_volume, double pairs) const {
  const auto volume_within = [&](std::size_t bin) {
    return ball_volume(range * static_cast<double>(bin) / static_cast<double>(bins), dimension);
  };
  for (std::size_t bin = 0; bin < bins; ++bin)
    seen_times_volume[bin] /= pairs * (volume_within(bin + 1) - volume_within(bin));
  return seen_times_volume;
}

std::vector<double> PairHistogram::coordination(std::vector<double> seen, double centres) {
  double within = 0;
  for (double& number : seen) number = (within += number) / centres;
  return seen;
}

std::vector<std::vector<double>> count_neighbors(const Domain& domain, const Group& centres,
                                                 const Group& others, double cutoff,
                                                 const ExclusionRule& excluded, std::size_t columns,
                                                 const TallyNeighbor& tally) {
  // In the copy, the lowest bits of a type say which of the two groups the particle is in.
  constexpr std::int32_t kCentre = 1, kOther = 2, kBits = 2;
  Members::carry(centres, domain);
  Members::carry(others, domain);
  const auto relabel = [&](const Block& block, std::span<std::int32_t> types) {
    const Members as_centre(centres, domain, block), as_other(others, domain, block);
    for (std::size_t k = 0; k < types.size(); ++k) {
      const std::int32_t roles =
          (as_centre.contains(k) ? kCentre : 0) | (as_other.contains(k) ? kOther : 0);
      types[k] = roles == 0 ? -1 : types[k] << kBits | roles;
    }
  };
  Neighborhoods around(domain, relabel, cutoff, Neighborhoods::Pairs::kBothWays, excluded);
  const Domain& copy = around.domain();
  std::vector<double> counts(copy.rows() * columns);
  const auto counts_of = [&](const Block& block, std::size_t k) {
    return &counts[(copy.first_row(block) + k) * columns];
  };
  const auto count_block = [&](Block& block, int thread) {
    around.visit(block, thread, [&](std::size_t k, std::span<Near> found) {
      for (const Near& near : found) {
        if ((block.type[k] & kCentre) != 0 && (near.type & kOther) != 0)
          tally(block.type[k] >> kBits, near.type >> kBits, counts_of(block, k));
      }
    });
  };
  run_long_loop([&] { copy.for_each_block(count_block); });
  std::vector<std::vector<double>> rows(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    rows[column] =
        slice_to_rows(domain, slice_of_values<double>(copy, [&](const Block& block, std::size_t k) {
                        return counts_of(block, k)[column];
                      }));
  }
  return rows;
}

}  // namespace loup
