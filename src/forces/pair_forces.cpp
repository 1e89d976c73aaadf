#include "forces/pair_forces.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "forces/pair_kernel.hpp"
#include "system/used_types.hpp"

namespace loup {
namespace {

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
  PairForcesIn(PairKernel<Real> kernel, const PairModel& model, const Domain& domain,
               Neighbors& neighbors)
      : PairForces(model, domain),
        kernel_(std::move(kernel)),
        range_(neighbors.range()),
        halo_(neighbors.halo()),
        spaces_(domain.team()) {}

  void collect(const Block& block, std::span<Vec3> forces) const override {
    const double unit = kernel_.table.energy_unit / kernel_.table.length_unit;
    double* totals = forces.data()->data();
    scale(buffers_[block.slot].forces.data(), 3 * forces.size(), unit, totals);
    for (const auto& [borrower, run] : block.ghost_copies) {
      add_to_owners(
          buffers_[borrower->slot].forces.data() + 3 * (borrower->first_ghost + run->begin),
          {borrower->ghosts.data() + run->begin, run->end - run->begin}, unit, totals);
    }
  }

 private:
  struct alignas(64) BlockBuffer {
    Buffer<Real> forces;
    PairMeasures measures;
  };

  PairMeasures run(bool measure) override {
    buffers_.resize(halo_.slots());
    for (const Block& borrower : halo_.borrowers())
      buffers_[borrower.slot].forces.reset(3 * borrower.sites());
    const auto compute_block = [&](const Block& block, int thread) {
      decide_exclusions(*domain_.blocks()[block.slot], domain_.box());
      if (!measure) return kernel_.forces(job(block, thread), nullptr);
      kernel_.forces_and_measures(job(block, thread), &(buffers_[block.slot].measures = {}));
    };
    halo_.run(compute_block, 3 * sizeof(Real),
              [&](const Block& block) { return buffers_[block.slot].forces.data(); });
    if (!measure) return {};
    return domain_.sum_slots<PairMeasures>(
        [&](std::size_t slot) { return buffers_[slot].measures; });
  }

  PairJob<Real> job(const Block& block, int thread) {
    double moved2 = block.moved2;
    for (const GhostRun& run : block.ghost_runs) moved2 = std::max(moved2, run.owner->moved2);
    return {block,           kernel_.table,
            range_,          std::sqrt(moved2) + range_.cutoff * domain_.shrinkage(),
            spaces_[thread], buffers_[block.slot].forces};
  }

  PairKernel<Real> kernel_;

  ListRange range_;
  Halo& halo_;
  PerThread<PairSpace<Real>> spaces_;
  std::vector<BlockBuffer> buffers_;
};

}  // namespace

std::unique_ptr<PairForces> PairForces::make(const PairModel& model, const Domain& domain,
                                             Neighbors& neighbors, const SimdTarget& target,
                                             bool double_precision) {
  const PairStyle style = find_pair_style(model.style, target);
  if (double_precision) {
    return std::make_unique<PairForcesIn<double>>(style.double_kernel(model), model, domain,
                                                  neighbors);
  }
  return std::make_unique<PairForcesIn<float>>(style.float_kernel(model), model, domain, neighbors);
}

ForceSums tail_times_volume(const PairModel& model, const Domain& domain) {
  const PairStyle style = find_pair_style(model.style);
  ForceSums sums;
  const std::vector<std::int64_t> counts = count_types(domain.topology());
  const int dimension = domain.box().dimension;
  for (std::size_t a = 0; a < model.types; ++a) {
    for (std::size_t b = 0; b < model.types; ++b) {
      if (!model.of(a, b).interacts()) continue;
      const PairTail tail = style.tail(model.of(a, b), dimension);
      const double pairs = static_cast<double>(counts[a]) * static_cast<double>(counts[b]) / 2;
      sums.energy += pairs * tail.energy;
      for (int k = 0; k < dimension; ++k) sums.virial[k] += pairs * tail.virial / dimension;
    }
  }
  return sums;
}

PairForces::PairForces(const PairModel& model, const Domain& domain)
    : domain_(domain),
      tail_times_volume_(model.tail ? tail_times_volume(model, domain) : ForceSums()) {}

void PairForces::compute(bool measure) {
  const PairMeasures measures = run(measure);
  if (!measure) return;
  measures_ = measures;
  if (const double volume = domain_.box().volume(); volume > 0) {
    measures_.sums.energy += tail_times_volume_.energy / volume;
    for (int k = 0; k < 3; ++k) measures_.sums.virial[k] += tail_times_volume_.virial[k] / volume;
  }
}

}  // namespace loup
