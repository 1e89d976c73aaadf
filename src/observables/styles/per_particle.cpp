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
  PerParticle(Options& /*options*/, const AnalysisSetup& setup) : Analysis(setup) {
    for (const std::uint32_t p : members_)
      ids_.push_back(static_cast<double>(setup.topology.id[p]));
  }

  [[nodiscard]] Needs needs() const override { return {.velocities = true, .shares = true}; }

  void add(const Sample& sample, Team& team) override {
    const std::span<double> sums = sums_.next(kWidth * members_.size());
    team.for_each_piece(members_.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t m = begin; m < end; ++m) {
        const std::uint32_t p = members_[m];
        const double mass = sample.mass(p) * units_.kinetic;
        const Vec3& velocity = sample.velocity[p];
        double* sum = &sums[kWidth * m];
        *sum++ += sample.share[p].energy;
        *sum++ += mass * dot(velocity, velocity) / 2;
        for (const double part : particle_stress(sample.share[p], mass, velocity)) *sum++ += part;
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

  void state(Archive& archive) override { sums_.state(archive); }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    Footprint all = sums_.footprint(kWidth * group_size(), kWidth * group_size(), sampling.count);
    all.held += 2 * sizeof(double) * group_size();  // the ids, here and in the result
    return all;
  }

 private:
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
