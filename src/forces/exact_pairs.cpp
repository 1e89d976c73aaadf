#include "forces/exact_pairs.hpp"

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include "forces/overlap.hpp"
#include "loup/error.hpp"
#include "neighbors/listed_pairs.hpp"

namespace loup {
namespace {

class ExactPairForces final : public PairForces {
 public:
  ExactPairForces(const PairModel& model, const Domain& domain, const SearchKernels& kernels)
      : PairForces(model, domain),
        exact_(model),
        kernels_(kernels),
        quantum_(
            std::ldexp(1.0, std::ilogb(model.largest().epsilon / model.smallest().sigma) - 38)) {}

  void prepare() override {
    on_sites_.resize(domain_.blocks().size());
    measures_.resize(domain_.blocks().size());
  }

  void compute(Block& block, int /*thread*/, Wanted wanted) override {
    decide_exclusions(block, domain_.box());
    std::vector<Quanta>& on_site = on_sites_[block.slot];
    on_site.assign(block.sites(), {});
    PairMeasures measures;
    for_each_pair(block, [&](const ListedPairs& pairs, std::size_t a, std::size_t b,
                             const Vec3& apart, double force_over_r, double energy) {
      for (int axis = 0; axis < 3; ++axis) {
        const double quanta = force_over_r * apart[axis] / quantum_;
        if (!(std::abs(quanta) < kMostQuanta)) report_collision(pairs.index(a), pairs.index(b));
        // Truncation is symmetric, so it does not matter which of the two lists the other.
        on_site[a][axis] += static_cast<std::int64_t>(quanta);
        on_site[b][axis] -= static_cast<std::int64_t>(quanta);
      }
      if (wanted == Wanted::kForces) return;
      measures.sums.add(energy, apart, force_over_r);
      measures.least_distance = std::min(measures.least_distance, norm(apart));
    });
    measures_[block.slot] = measures;
  }

  void collect(const Block& block, std::span<Vec3> forces, bool /*is_first*/) override {
    std::vector<Quanta> totals(block.size());
    collect_sites(block, on_sites_, [&](std::size_t k, const Quanta& part) {
      for (int axis = 0; axis < 3; ++axis) totals[k][axis] += part[axis];
    });
    for (std::size_t k = 0; k < block.size(); ++k) {
      for (int axis = 0; axis < 3; ++axis)
        forces[k][axis] = quantum_ * static_cast<double>(totals[k][axis]);
    }
  }

  void add_shares(SharesByBlock& shares) override {
    SharesByBlock by_site(domain_.blocks().size());
    domain_.for_each_block([&](const Block& block, int) {
      std::vector<ParticleShare>& of_site = by_site[block.slot];
      of_site.resize(block.sites());
      for_each_pair(block, [&](const ListedPairs&, std::size_t a, std::size_t b, const Vec3& apart,
                               double force_over_r, double energy) {
        for (const std::size_t site : {a, b})
          of_site[site].add(energy / 2, apart, force_over_r / 2);
      });
    });
    domain_.for_each_block([&](const Block& block, int) {
      collect_sites(block, by_site, [&](std::size_t k, const ParticleShare& part) {
        shares[block.slot][k] += part;
      });
    });
  }

 private:
  using Quanta = std::array<std::int64_t, 3>;
  static constexpr double kMostQuanta = 0x1p57;  // leaves room for the sum

  /// Calls `visit(pairs, a, b, apart, force / r, energy)` for each pair inside its cutoff.
  template <class Visit>
  void for_each_pair(const Block& block, const Visit& visit) const {
    const ListedPairs pairs(domain_, block, kernels_, model_.diameters);
    pairs.for_each([&](std::size_t a, std::size_t b, const Vec3& apart) {
      const double r = norm(apart), stretch = pairs.stretch(a, b);
      const PairParameters& pair = model_.of(pairs.type(a), pairs.type(b));
      if (!pair.interacts() || r >= stretch * pair.cutoff) return;
      const PotentialValue value = exact_.at(pairs.type(a), pairs.type(b), r, stretch);
      if (std::isnan(value.energy) && r > 0) require_defined(domain_, block, model_, kernels_);
      visit(pairs, a, b, apart, r > 0 ? value.force / r : 0, value.energy);
    });
  }

  void take_model() override { exact_ = ExactPairs(model_); }

  [[nodiscard]] PairMeasures measures_of(std::size_t slot) const override {
    return measures_[slot];
  }

  [[noreturn]] void report_collision(std::int64_t a, std::int64_t b) const {
    const auto& id = domain_.topology().id;
    throw RunError(
        fmt::format("particles {} and {} are too close for the fixed-point forces; they started "
                    "so, or the time step is too large",
                    id[std::min(a, b)], id[std::max(a, b)]));
  }

  ExactPairs exact_;
  SearchKernels kernels_;
  double quantum_;
  std::vector<std::vector<Quanta>> on_sites_;
  std::vector<PairMeasures> measures_;  // for each block
};

}  // namespace

std::unique_ptr<PairForces> make_exact_pair_forces(const PairModel& model, const Domain& domain,
                                                   const SearchKernels& kernels) {
  return std::make_unique<ExactPairForces>(model, domain, kernels);
}

}  // namespace loup
