#include "forces/pair_forces.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "forces/pair_kernel.hpp"

namespace loup {
namespace {

struct Measures : PairMeasures {
  Measures() { least_distance = std::numeric_limits<double>::infinity(); }
  Measures& operator+=(const Measures& other) {
    sums += other.sums;
    least_distance = std::min(least_distance, other.least_distance);
    return *this;
  }
};

/// What the pairs beyond the cutoff add in a uniform fluid, times the volume.
PairSums tail_times_volume(const PairStyle& style, const PairModel& model, const Domain& domain) {
  PairSums sums;
  std::vector<double> counts(model.types);
  for (const std::int32_t type : domain.topology().type) ++counts[type];
  const int dimension = domain.box().dimension;
  for (std::size_t a = 0; a < model.types; ++a) {
    for (std::size_t b = 0; b < model.types; ++b) {
      if (!model.of(a, b).interacts()) continue;
      const PairTail tail = style.tail(model.of(a, b), dimension);
      const double pairs = counts[a] * counts[b] / 2;
      sums.energy += pairs * tail.energy;
      for (int k = 0; k < dimension; ++k) sums.virial[k] += pairs * tail.virial / dimension;
    }
  }
  return sums;
}

template <typename Real>
LOUP_VECTORISED void scale(const Real* __restrict from, std::size_t count, double unit,
                           double* __restrict to) {
  for (std::size_t n = 0; n < count; ++n) to[n] = unit * from[n];
}

template <typename Real>
LOUP_VECTORISED void add_to_owners(const Real* __restrict on_ghosts,
                                   std::span<const std::uint32_t> owners, double unit,
                                   double* __restrict totals) {
  for (const std::size_t owner : owners) {
    for (std::size_t k = 0; k < 3; ++k) totals[3 * owner + k] += unit * on_ghosts[k];
    on_ghosts += 3;
  }
}

template <typename Real>
class PairForcesIn final : public PairForces {
 public:
  PairForcesIn(PairKernel<Real> kernel, const PairSums& tail, const Domain& domain,
               const ListRange& range)
      : kernel_(std::move(kernel)),
        tail_(tail),
        domain_(domain),
        range_(range),
        spaces_(domain.team()) {}

  void compute(bool measure) override {
    buffers_.resize(domain_.blocks().size());
    if (!measure) {
      domain_.for_each_block(
          [&](const Block& block, int thread) { kernel_.forces(job(block, thread), nullptr); });
      return;
    }
    const auto total = domain_.sum_blocks<Measures>([&](const Block& block, int thread) {
      Measures measures;
      kernel_.forces_and_measures(job(block, thread), &measures);
      return measures;
    });
    sums_ = total.sums;
    least_distance_ = total.least_distance;
    if (const double volume = domain_.box().volume(); volume > 0) {
      sums_.energy += tail_.energy / volume;
      for (int k = 0; k < 3; ++k) sums_.virial[k] += tail_.virial[k] / volume;
    }
  }

  void collect(const Block& block, std::span<Vec3> forces) const override {
    const double unit = kernel_.table.energy_unit / kernel_.table.length_unit;
    double* totals = forces.data()->data();
    scale(buffers_[block.slot].forces.data(), 3 * forces.size(), unit, totals);
    for (const auto& [borrower, run] : block.loans) {
      add_to_owners(
          buffers_[borrower->slot].forces.data() + 3 * (borrower->first_ghost + run->begin),
          {borrower->ghosts.data() + run->begin, run->end - run->begin}, unit, totals);
    }
  }

 private:
  struct alignas(64) BlockBuffer {
    Buffer<Real> forces;
  };

  PairJob<Real> job(const Block& block, int thread) {
    double moved2 = block.moved2;
    for (const GhostRun& run : block.ghost_runs) moved2 = std::max(moved2, run.owner->moved2);
    return {block,           kernel_.table,
            range_,          std::sqrt(moved2),
            spaces_[thread], buffers_[block.slot].forces};
  }

  PairKernel<Real> kernel_;
  PairSums tail_;
  const Domain& domain_;
  ListRange range_;
  PerThread<PairSpace<Real>> spaces_;
  std::vector<BlockBuffer> buffers_;
};

}  // namespace

std::unique_ptr<PairForces> PairForces::make(const PairModel& model, const Domain& domain,
                                             const ListRange& range, const SimdTarget& target,
                                             bool double_precision) {
  const std::vector<PairStyle> styles = pair_styles(target);
  const PairStyle& style = *std::find_if(styles.begin(), styles.end(),
                                         [&](const auto& s) { return s.name == model.style; });
  const PairSums tail = model.tail ? tail_times_volume(style, model, domain) : PairSums();
  if (double_precision) {
    return std::make_unique<PairForcesIn<double>>(style.double_kernel(model), tail, domain, range);
  }
  return std::make_unique<PairForcesIn<float>>(style.float_kernel(model), tail, domain, range);
}

}  // namespace loup
