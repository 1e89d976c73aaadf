#include "dynamics/moments.hpp"
#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"
#include "observables/heat_flux.hpp"

namespace loup {
namespace {

constexpr std::array<std::string_view, 6> kComponents{"xx", "yy", "zz", "xy", "xz", "yz"};
constexpr std::size_t kWidth = 2 + kComponents.size();
constexpr std::size_t kBlocks = 8;  // few, because each is as long as the system

/// Each particle's mean energies and stress. The stresses sum to minus the pressure times the
/// volume, apart from tail corrections.
class PerParticle final : public Analysis {
 public:
  PerParticle(Options& /*options*/, const AnalysisSetup& setup)
      : Analysis(setup), members_(setup.group, setup.topology.size()) {
    const std::size_t first = ranks::slice_of(setup.topology.size()).begin;
    for (std::size_t m = 0; m < members_.size(); ++m)
      ids_.push_back(static_cast<double>(setup.topology.id[first + members_[m]]));
  }

  [[nodiscard]] Needs needs() const override { return {.velocities = true, .shares = true}; }

  void add(const Sample& sample, Team& team) override {
    using Terms = std::array<double, kWidth>;
    const std::vector<Terms> slice =
        slice_of_values<Terms>(*sample.particles, [&](const Block& block, std::size_t k) {
          const double mass = mass_of(*sample.particles, block, k) * units_.kinetic;
          const ParticleShare& share = (*sample.shares)[block.slot][k];
          const Vec3& velocity = block.velocity[k];
          Terms terms{share.energy, mass * dot(velocity, velocity) / 2};
          std::ranges::copy(particle_stress(share, mass, velocity), terms.begin() + 2);
          return terms;
        });
    const std::span<double> sums = sums_.next(kWidth * members_.size());
    team.for_each_piece(members_.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t m = begin; m < end; ++m) {
        for (std::size_t k = 0; k < kWidth; ++k) sums[kWidth * m + k] += slice[members_[m]][k];
      }
    });
  }

  [[nodiscard]] AnalysisResult result() const override {
    const std::string energy = unit({.energy = 1});
    return sums_.estimate([&](BlockSums::Means means) {
      AnalysisResult result{{{"id", "particle", "", ids_, "", "index"},
                             {"potential_energy", "energy", energy, {}, "potential"},
                             {"kinetic_energy", "energy", energy, {}, "kinetic"}}};
      for (const std::string_view component : kComponents) {
        const std::string axes(component);
        result.columns.push_back({"stress_" + axes, "stress × volume", energy, {}, axes});
      }
      for (std::size_t k = 0; k < means.size(); ++k)
        result.columns[1 + k % kWidth].data.push_back(means[k]);
      return result;
    });
  }

  void join(AnalysisResult& result) const override {
    for (Quantity& column : result.columns) {
      const std::vector<int> settled =
          ranks::gather(std::vector<int>(ids_.empty() ? 0 : 1, column.settled ? 1 : 0));
      column.settled = settled.back() != 0;
      column.data = ranks::gather_on_first(std::move(column.data));
      column.error = ranks::gather_on_first(std::move(column.error));
    }
  }

  void state(Archive& archive) override {
    const VectorPart part = members_.part(kWidth);
    sums_.state(archive, &part);
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    Footprint all = sums_.footprint(kWidth * group_size(), kWidth * group_size(), sampling.count);
    all.held += 2 * sizeof(double) * group_size();  // the ids, here and in the result
    return all;
  }

 private:
  MemberSlice members_;  // each rank keeps the sums of its own slice
  std::vector<double> ids_;
  BlockSums sums_{kBlocks};
};

}  // namespace

AnalysisStyle per_particle_style() {
  return {"per-particle",
          "Energy and stress of each particle",
          {"group"},
          100,
          read_analysis<PerParticle>};
}

}  // namespace loup
