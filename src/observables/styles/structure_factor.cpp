#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/exact_sum.hpp"
#include "core/interruption.hpp"
#include "neighbors/neighbors.hpp"
#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"
#include "observables/wave_shells.hpp"

namespace loup {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

/// std::complex checks every product for infinities, which is slow.
struct Phase {
  double cos;
  double sin;

  Phase operator*(const Phase& b) const {
    return {cos * b.cos - sin * b.sin, cos * b.sin + sin * b.cos};
  }
};

/// S(k) = |sum of exp(i k·r)|² / N on wave vectors that fit the box, averaged in shells.
class StructureFactor final : public Analysis {
 public:
  StructureFactor(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        kinds_(setup),
        range_(options.positive("range", 15 / sigma_)),
        bins_(options.whole("bins", 100, 1, 10'000)),
        per_shell_(options.whole("vectors", 32, 1, 100'000)) {
    const WaveShells shells(setup.box, range_, bins_);
    if (shells.most() == Wave{})
      options.fail("range", "holds no wave that fits a periodic axis of the box");
    if (std::ranges::max(shells.most()) > 50'000)
      options.fail("range", "holds over 50,000 waves along an edge of this box; lower it");
    expected_waves_ = shells.estimate(per_shell_);
  }

  [[nodiscard]] Needs needs() const override { return {.positions = true}; }

  /// Sums, for each shell: the vectors, their lengths, and the products for each pair of kinds.
  void add(const Sample& sample, Team& /*team*/) override {
    const WaveShells shells(sample.box, range_, bins_);
    if (waves_.empty()) choose_waves(shells);
    const SumVector density = transform(*sample.particles);
    const std::span<double> sums = sums_.next(bins_ * width());
    for (std::size_t w = 0; w < waves_.size(); ++w) {
      double* sum = &sums[shell_[w] * width()];
      ++*sum++;
      *sum++ += shells.length(waves_[w]);
      for (std::size_t a = 0; a < kinds_.size(); ++a) {
        for (std::size_t b = 0; b < kinds_.size(); ++b) {
          const double* of_a = &density[2 * (a * waves_.size() + w)];
          const double* of_b = &density[2 * (b * waves_.size() + w)];
          *sum++ += (of_a[0] * of_b[0] + of_a[1] * of_b[1]) / group_size();
        }
      }
    }
  }

  [[nodiscard]] AnalysisResult result() const override {
    const std::size_t kinds = kinds_.size();
    return sums_.estimate([&](BlockSums::Means means) {
      const auto mean_of = [&](std::size_t first, std::size_t count) {
        std::vector<double> column;
        for (std::size_t at = 0; at < means.size(); at += width()) {
          if (means[at] == 0) continue;
          column.push_back(0);
          for (std::size_t k = 0; k < count; ++k)
            column.back() += means[at + first + k] / means[at];
        }
        return column;
      };
      AnalysisResult result{{{"k", "k", unit({.length = -1}), mean_of(1, 1)},
                             {"s", "S(k)", "", mean_of(2, kinds * kinds), kinds > 1 ? "all" : ""}}};
      for (std::size_t a = 0; a < kinds && kinds > 1; ++a) {
        for (std::size_t b = a; b < kinds; ++b)
          result.columns.push_back(
              kinds_.of({"s", "S(k)", "", mean_of(2 + a * kinds + b, 1)}, a, b));
      }
      return result;
    });
  }

  void state(Archive& archive) override {
    archive.array("waves", waves_);
    archive.array("shells", shell_);
    sums_.state(archive);
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    const auto sums = static_cast<double>(bins_ * width());
    const auto kinds = static_cast<double>(kinds_.size());
    Footprint all = sums_.footprint(sums, sums / 2, sampling.count);  // a-b and b-a share a column
    all.held += (sizeof(Wave) + sizeof(std::size_t)) * expected_waves_;
    const double blocks = group_size() / default_block_size(static_cast<std::size_t>(group_size()));
    const double densities = 2 + std::min<double>(Domain::kMostWideSums, blocks);
    all.working = std::max(all.working, sizeof(Phase) * kinds * expected_waves_ * densities);
    return all;
  }

 private:
  [[nodiscard]] std::size_t width() const { return 2 + kinds_.size() * kinds_.size(); }

  void choose_waves(const WaveShells& shells) {
    std::vector<std::vector<Wave>> chosen;
    run_long_loop([&] { chosen = shells.choose(per_shell_); });
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      waves_.insert(waves_.end(), chosen[bin].begin(), chosen[bin].end());
      shell_.resize(waves_.size(), bin);
    }
  }

  /// The sum of exp(i k·r) for each kind and wave.
  [[nodiscard]] SumVector transform(const Domain& domain) const {
    const Box& box = domain.box();
    int most = 0;
    for (const Wave& wave : waves_)
      most = std::max({most, wave[0], std::abs(wave[1]), std::abs(wave[2])});
    const std::size_t row = 2 * most + 1;
    const ExactTerms exact(group_size());
    const auto add_particle = [&, exact](const Particle& particle, SumVector& density) {
      check_interruption(waves_.size() + row);
      std::vector<Phase> powers(3 * row, {1, 0});
      const std::array axis{&powers[most], &powers[row + most], &powers[2 * row + most]};
      for (int k = 0; k < dimension_; ++k) {
        if (!box.periodic[k]) continue;
        const double angle = kTurn * particle.position[k] / box.edges[k];
        const Phase once{std::cos(angle), std::sin(angle)};
        for (int n = 1; n <= most; ++n) {
          axis[k][n] = axis[k][n - 1] * once;
          axis[k][-n] = {axis[k][n].cos, -axis[k][n].sin};
        }
      }
      double* sum = density.data() + 2 * waves_.size() * kinds_.by_type[particle.type];
      for (const Wave& wave : waves_) {
        const Phase phase = axis[0][wave[0]] * axis[1][wave[1]] * axis[2][wave[2]];
        *sum++ += exact(phase.cos);
        *sum++ += exact(phase.sin);
      }
    };
    Members::carry(group_, domain);
    return domain.sum_wide_blocks<SumVector>([&](const Block& block, int) {
      SumVector density(2 * kinds_.size() * waves_.size());
      Members(group_, domain, block).for_each([&](std::size_t k) {
        add_particle(domain.wrapped(block, k), density);
      });
      return density;
    });
  }

  Kinds kinds_;
  double range_;
  std::size_t bins_;
  std::size_t per_shell_;
  double expected_waves_ = 0;
  std::vector<Wave> waves_;
  std::vector<std::size_t> shell_;  // of each wave, in the box of the first sample
  BlockSums sums_;
};

}  // namespace

AnalysisStyle structure_factor_style() {
  return {"structure-factor",
          "Static structure factor",
          {"group", "range", "bins", "vectors"},
          200,
          read_analysis<StructureFactor>};
}

}  // namespace loup
