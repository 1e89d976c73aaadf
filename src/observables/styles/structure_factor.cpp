#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>

#include "core/exact_sum.hpp"
#include "core/interruption.hpp"
#include "core/random.hpp"
#include "neighbors/neighbors.hpp"
#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"

namespace loup {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
using Wave = std::array<int, 3>;  // whole waves along each edge

using Shell = std::priority_queue<std::pair<std::uint64_t, Wave>>;  // each wave with its hash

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
    const Wave most = most_waves(setup.box);
    if (most == Wave{}) options.fail("range", "holds no wave that fits a periodic axis of the box");
    if ((most[0] + 1.0) * (most[1] + 1.0) * (most[2] + 1.0) > 5e8 ||
        std::ranges::max(most) > 50'000)
      options.fail("range", "holds too many waves in a box of this size; lower it");
    expected_waves_ = estimate_waves(setup.box);
  }

  [[nodiscard]] Needs needs() const override { return {.positions = true}; }

  /// Sums, for each shell: the vectors, their lengths, and the products for each pair of kinds.
  void add(const Sample& sample, Team& /*team*/) override {
    if (waves_.empty()) choose_waves(sample.box);
    const SumVector density = transform(*sample.particles);
    const std::span<double> sums = sums_.next(bins_ * width());
    for (std::size_t w = 0; w < waves_.size(); ++w) {
      double* sum = &sums[shell_[w] * width()];
      ++*sum++;
      *sum++ += length(waves_[w], sample.box);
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

  [[nodiscard]] Wave most_waves(const Box& box) const {
    Wave most{};
    for (int k = 0; k < dimension_; ++k) {
      if (box.periodic[k]) most[k] = static_cast<int>(std::min(1e9, range_ * box.edges[k] / kTurn));
    }
    return most;
  }

  /// About how many choose_waves() will find, from the volume of each shell in the space of waves.
  [[nodiscard]] double estimate_waves(const Box& box) const {
    constexpr std::array kUnitBall{1.0, 2.0, std::numbers::pi, 4 * std::numbers::pi / 3};
    const Wave most = most_waves(box);
    int axes = 0;
    double in_range = 0.5;  // of k and -k, only one is taken
    for (int k = 0; k < dimension_; ++k) {
      if (most[k] == 0) continue;
      ++axes;
      in_range *= range_ * box.edges[k] / kTurn;
    }
    const auto within = [&](std::size_t bin) {
      return in_range * kUnitBall[axes] *
             std::pow(static_cast<double>(bin) / static_cast<double>(bins_), axes);
    };
    double waves = 0;
    for (std::size_t bin = 0; bin < bins_; ++bin)
      waves += std::min(static_cast<double>(per_shell_), within(bin + 1) - within(bin));
    return waves;
  }

  static double length(const Wave& wave, const Box& box) {
    Vec3 vector;
    for (int k = 0; k < 3; ++k) vector[k] = wave[k] == 0 ? 0 : kTurn * wave[k] / box.edges[k];
    return norm(vector);
  }

  /// If a shell has too many wave vectors, it keeps those with the lowest hash, which favours no
  /// direction. Of k and -k it takes only one, since both give the same S.
  void fill_shells(const Box& box, std::vector<Shell>& shells) const {
    const Wave most = most_waves(box);
    const Random hash(0, Purpose::kTypes);
    std::int64_t number = 0;
    for (int x = 0; x <= most[0]; ++x) {
      for (int y = x == 0 ? 0 : -most[1]; y <= most[1]; ++y) {
        check_interruption(16 * (most[2] + std::size_t{1}));
        for (int z = x == 0 && y == 0 ? 1 : -most[2]; z <= most[2]; ++z) {
          const auto bin = static_cast<std::size_t>(length({x, y, z}, box) / range_ *
                                                    static_cast<double>(bins_));
          if (bin >= bins_) continue;
          const std::pair entry(hash.bits(number++)[0], Wave{x, y, z});
          if (shells[bin].size() < per_shell_ || entry < shells[bin].top()) shells[bin].push(entry);
          if (shells[bin].size() > per_shell_) shells[bin].pop();
        }
      }
    }
  }

  void choose_waves(const Box& box) {
    std::vector<Shell> shells(bins_);
    run_long_loop([&] { fill_shells(box, shells); });
    for (std::size_t bin = 0; bin < bins_; ++bin) {
      for (; !shells[bin].empty(); shells[bin].pop()) {
        waves_.push_back(shells[bin].top().second);
        shell_.push_back(bin);
      }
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
