#include "forces/pair_forces.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "forces/overlap.hpp"
#include "forces/pair_kernel.hpp"
#include "neighbors/listed_pairs.hpp"
#include "parallel/prefetch.hpp"
#include "particles/carry.hpp"

namespace loup {
namespace {

template <typename Real>
class PairForcesIn final : public PairForces {
 public:
  PairForcesIn(const PairModel& model, const PairLayout& layout, const Domain& domain,
               Neighbors& neighbors, const SimdTarget& target)
      : PairForces(model, domain),
        makers_{std::get<MakeKernel<Real>>(lennard_jones_makers(target)),
                std::get<MakeKernel<Real>>(fitted_makers(target))},
        kernel_(make_kernel(layout, nullptr)),
        neighbors_(neighbors),
        halo_(neighbors.halo()),
        spaces_(domain.team()),
        near_pairs_(domain.team()) {}

  void prepare() override {
    if (model_.diameters) kernel_.table.diameter_column = carry_diameters(domain_);
    buffers_.resize(halo_.slots());
    for (const Block& borrower : halo_.borrowers())
      buffers_[borrower.slot].forces.reset(kQuad * borrower.sites());
  }

  void run_loop(const Domain& /*domain*/, const BlockTask& task) override {
    halo_.run(task, kQuad * sizeof(Real),
              [&](const Block& block) { return buffers_[block.slot].forces.data(); });
  }

  void compute(Block& block, int thread, Wanted wanted) override {
    BlockBuffer& buffer = buffers_[block.slot];
    decide_exclusions(block, domain_.box());
    const ListRange range = neighbors_.ranges().between(0, 0);
    const double movement =
        block.list.particles_in_rows == 0
            ? 0
            : farthest_movement_around(block) + range.cutoff * domain_.shrinkage();
    buffer.measures = {};
    buffer.has_ghost_forces = false;
    try {
      kernel_.compute(kernel_,
                      {block, kernel_.table, range.buckets_per_length(), movement, spaces_[thread],
                       buffer.forces},
                      wanted, buffer.measures);
    } catch (const UndefinedPair&) {
      require_defined(domain_, block, model_, neighbors_.kernels());
      throw;
    }
  }

  /// Pairs are always the first term.
  void collect(const Block& block, std::span<Vec3> forces, bool /*is_first*/) override {
    BlockBuffer& own = buffers_[block.slot];
    if (!std::exchange(own.has_ghost_forces, true)) {
      const auto on_ghosts = [&](const Block::GhostCopy& copy) {
        return buffers_[copy.borrower->slot].forces.data() +
               kQuad * (copy.borrower->first_ghost + copy.run->begin);
      };
      if (!domain_.team().is_solo()) {
        for (const Block::GhostCopy& copy : block.ghost_copies)
          prefetch_to_read(on_ghosts(copy),
                           (copy.run->end - copy.run->begin) * kQuad * sizeof(Real));
        // A drift usually follows, and other cores have just read these positions.
        prefetch_to_write(block.position.data(), block.size() * sizeof(Vec3));
      }
      for (const Block::GhostCopy& copy : block.ghost_copies) {
        const auto& [borrower, run] = copy;
        kernel_.add_to_owners(on_ghosts(copy),
                              {borrower->ghosts.data() + run->begin, run->end - run->begin},
                              own.forces.data());
      }
    }
    kernel_.unpack(own.forces.data(), kernel_.table.energy_unit / kernel_.table.length_unit,
                   forces);
  }

  void add_shares(SharesByBlock& shares) override {
    std::vector<Buffer<SiteShare<Real>>> by_site(halo_.slots());
    for (const Block& borrower : halo_.borrowers()) by_site[borrower.slot].reset(borrower.sites());
    const auto share_pairs = [&](const Block& block, int thread) {
      Buffer<SiteShare<Real>>& of_site = by_site[block.slot];
      grow_with_zeros(of_site, block.sites());
      PairSpace<Real>& space = spaces_[thread];
      kernel_.load_sites(block, kernel_.table, space);
      near_pairs_[thread].for_each_listed(
          neighbors_.kernels(), block, HUGE_VAL, [&](const SitePairs& pairs) {
            kernel_.add_shares(kernel_.table, space, pairs, of_site.data());
          });
    };
    halo_.run(share_pairs, sizeof(SiteShare<Real>),
              [&](const Block& block) { return by_site[block.slot].data(); });
    const double unit = kernel_.table.energy_unit;
    domain_.for_each_block([&](const Block& block, int) {
      collect_sites(block, by_site, [&](std::size_t k, const SiteShare<Real>& part) {
        shares[block.slot][k] += {unit * part[3],
                                  {unit * part[0], unit * part[1], unit * part[2], unit * part[4],
                                   unit * part[5], unit * part[6]}};
      });
    });
  }

 private:
  struct alignas(64) BlockBuffer {
    AlignedBuffer<Real> forces;
    // Other threads read the line above, so what is written at each step stays off it.
    alignas(64) PairMeasures measures;
    bool has_ghost_forces = false;  // whether those on its own particles include their ghosts' yet
  };

  PairKernel<Real> make_kernel(const PairLayout& layout, const PairTable<Real>* earlier) const {
    return makers_[model_.shapes.empty() ? 0 : 1](model_, layout, earlier);
  }

  void take_model() override {
    PairLayout layout = kernel_.table.layout;
    choose_sources(layout, model_);
    kernel_ = make_kernel(layout, &kernel_.table);
  }

  [[nodiscard]] PairMeasures measures_of(std::size_t slot) const override {
    return buffers_[slot].measures;
  }

  static double farthest_movement_around(const Block& block) {
    double moved2 = block.moved2;
    for (const GhostRun& run : block.ghost_runs) moved2 = std::max(moved2, run.owner->moved2);
    return std::sqrt(moved2);
  }

  std::array<MakeKernel<Real>, 2> makers_;  // without shapes, and with them
  PairKernel<Real> kernel_;
  const Neighbors& neighbors_;
  Halo& halo_;
  PerThread<PairSpace<Real>> spaces_;
  PerThread<NearPairs> near_pairs_;
  std::vector<BlockBuffer> buffers_;
};

}  // namespace

std::unique_ptr<PairForces> PairForces::make(const PairModel& model, const PairLayout& layout,
                                             const Domain& domain, Neighbors& neighbors,
                                             const SimdTarget& target, bool double_precision) {
  if (double_precision)
    return std::make_unique<PairForcesIn<double>>(model, layout, domain, neighbors, target);
  return std::make_unique<PairForcesIn<float>>(model, layout, domain, neighbors, target);
}

PairForces::PairForces(const PairModel& model, const Domain& domain)
    : domain_(domain), model_(model) {
  if (!model.tail && !model.change) return;
  tail_.emplace(model, domain.topology(), domain.box().dimension);
  tail_times_volume_ = tail_->times_volume(model);
}

void PairForces::change_model(PairModel model) {
  model_ = std::move(model);
  take_model();
  if (tail_) tail_times_volume_ = tail_->times_volume(model_);
}

double PairForces::tail_energy() const {
  return tail_times_volume_.energy != 0 ? tail_times_volume_.energy / domain_.box().volume() : 0;
}

void PairForces::report(ForceMeasures& measures) const {
  PairMeasures& all = measures.pair =
      domain_.sum_slots<PairMeasures>([&](std::size_t slot) { return measures_of(slot); });
  if (const double volume = domain_.box().volume(); volume > 0) {
    all.sums.energy += tail_times_volume_.energy / volume;
    for (int k = 0; k < 3; ++k) all.sums.virial[k] += tail_times_volume_.virial[k] / volume;
  }
}

}  // namespace loup
