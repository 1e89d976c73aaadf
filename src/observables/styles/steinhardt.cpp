#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <set>
#include <tuple>

#include "core/exact_sum.hpp"
#include "core/interruption.hpp"
#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"
#include "observables/pair_counts.hpp"

namespace loup {
namespace {

constexpr int kHighestDegree = 12;
constexpr std::size_t kBins = 100;
using Harmonics = std::array<std::complex<double>, kHighestDegree + 1>;

/// Adds the spherical harmonics of degree l and orders 0 to l, in Schmidt's normalisation: their
/// squares sum to 1. In two dimensions there is only exp(i l angle).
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

/// Bond-orientational order: that of each particle's own bonds, and that of all bonds together.
class Steinhardt final : public Analysis {
 public:
  Steinhardt(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        degrees_(options.wholes("degrees", {4, 6}, 1, kHighestDegree)),
        neighbors_(
            options.whole("neighbors", options.has("cutoff") ? 0 : 6 * (dimension_ - 1), 0, 1000)) {
    if (degrees_.empty() || std::set(degrees_.begin(), degrees_.end()).size() < degrees_.size())
      options.fail("degrees", "needs different numbers, as in [4, 6]");
    if (neighbors_ == 0 && !options.has("cutoff")) options.fail("neighbors", "0 needs a cutoff");
    // Room for three times the neighbours. The mean density says little about a droplet's.
    const double each = std::clamp(setup.box.volume() / group_size(), std::pow(sigma_, dimension_),
                                   std::pow(2 * sigma_, dimension_));
    const double room = 3 * static_cast<double>(neighbors_) * each;
    cutoff_ =
        options.positive("cutoff", std::pow(room / ball_volume(1, dimension_), 1.0 / dimension_));
    for (int k = 0; k < dimension_; ++k) {
      if (setup.box.periodic[k] && cutoff_ > 20 * setup.box.edges[k])
        options.fail("cutoff", "is many times as long as the box");
    }
  }

  [[nodiscard]] Needs needs() const override { return {.positions = true}; }

  void add(const Sample& sample, Team& /*team*/) override {
    const Domain& domain = *sample.particles;
    Neighborhoods around(domain, members_of(group_, domain), cutoff_,
                         Neighborhoods::Pairs::kBothWays);
    const std::size_t width = kCounts + degrees_.size() * kWidth;
    // A bond adds at most 1. The bonds of a large cutoff point all ways, and so mostly cancel.
    const ExactTerms exact(group_size() *
                           static_cast<double>(std::max<std::size_t>(neighbors_, 16)));
    auto terms = around.domain().sum_wide_blocks<SumVector>([&](Block& block, int thread) {
      SumVector sums(width);
      around.visit(block, thread,
                   [&](std::size_t, std::span<Near> others) { add_particle(others, exact, sums); });
      return sums;
    });
    for (std::size_t at = kCounts; at < width && terms[kBonds] > 0; at += kWidth) {
      double squares = 0;
      for (std::size_t k = kHarmonics; k < kWidth; ++k) squares += terms[at + k] * terms[at + k];
      terms[at + kGlobal] = std::sqrt(squares) / terms[kBonds];
    }
    terms.add_to(sums_.next(width));
  }

  [[nodiscard]] AnalysisResult result() const override {
    return sums_.estimate([&](BlockSums::Means means) {
      AnalysisResult result{{{"q", "order of one particle"}}};
      for (std::size_t bin = 0; bin < kBins; ++bin)
        result.columns[0].data.push_back((static_cast<double>(bin) + 0.5) / kBins);
      const double* mean = &means[kCounts];
      for (const std::int64_t l : degrees_) {
        const std::string q = fmt::format("q{}", l);
        Quantity density{"density_" + q, "probability density", "", {}, q};
        for (std::size_t bin = 0; bin < kBins; ++bin)
          density.data.push_back(mean[kHistogram + bin] * kBins / means[kParticles]);
        result.columns.push_back(std::move(density));
        result.values.push_back({q, "mean " + q, "", {mean[kLocal] / means[kParticles]}});
        result.values.push_back({"global_" + q, fmt::format("global Q{}", l), "", {mean[kGlobal]}});
        mean += kWidth;
      }
      result.values.push_back({"neighbors", "neighbours", "", {means[kBonds] / group_size()}});
      return result;
    });
  }

  void state(Archive& archive) override { sums_.state(archive); }

  /// Its sums are few.
  [[nodiscard]] Footprint footprint(const Sampling& /*sampling*/) const override {
    return {.working = Neighborhoods::kBytesOfParticle * group_size()};
  }

 private:
  // The sums begin with counts. Then each degree has kWidth of them.
  enum : std::size_t { kParticles, kBonds, kCounts };
  static constexpr std::size_t kLocal = 0;
  static constexpr std::size_t kGlobal = 1;
  static constexpr std::size_t kHistogram = 2;
  static constexpr std::size_t kHarmonics = kHistogram + kBins;
  static constexpr std::size_t kWidth = kHarmonics + 2 * (kHighestDegree + 1);

  void add_particle(std::span<Near> others, const ExactTerms& exact, SumVector& sums) const {
    const auto has_no_direction = [](const Near& near) { return near.squared == 0; };
    others = {others.begin(), std::remove_if(others.begin(), others.end(), has_no_direction)};
    // The order is that of the particles themselves, and not of the blocks that hold them.
    const auto nearness = [](const Near& near) {
      return std::tie(near.squared, near.index, near.separation[0], near.separation[1]);
    };
    if (neighbors_ > 0 && others.size() > neighbors_) {
      std::ranges::nth_element(others, others.begin() + static_cast<std::ptrdiff_t>(neighbors_), {},
                               nearness);
      others = others.first(neighbors_);
    }
    std::ranges::sort(others, {}, nearness);
    if (others.empty()) return;
    ++sums[kParticles];
    sums[kBonds] += static_cast<double>(others.size());
    double* sum = &sums[kCounts];
    for (const std::int64_t l : degrees_) {
      check_interruption(others.size() * static_cast<std::size_t>(l * l));
      Harmonics harmonics{};
      for (const Near& near : others) {
        add_harmonics(harmonics, static_cast<int>(l),
                      near.separation * (1 / std::sqrt(near.squared)), dimension_);
      }
      double squares = 0;
      for (std::int64_t m = 0; m <= l; ++m) {
        squares += std::norm(harmonics[m]);
        sum[kHarmonics + 2 * m] += exact(harmonics[m].real());
        sum[kHarmonics + 2 * m + 1] += exact(harmonics[m].imag());
      }
      const double q = std::sqrt(squares) / static_cast<double>(others.size());
      sum[kLocal] += exact(q);
      ++sum[kHistogram + std::min(kBins - 1, static_cast<std::size_t>(q * kBins))];
      sum += kWidth;
    }
  }

  std::vector<std::int64_t> degrees_;
  std::size_t neighbors_;  // 0 for all within the cutoff
  double cutoff_;
  BlockSums sums_;
};

}  // namespace

AnalysisStyle steinhardt_style() {
  return {"steinhardt",
          "Bond-orientational order",
          {"group", "degrees", "neighbors", "cutoff"},
          200,
          read_analysis<Steinhardt>};
}

}  // namespace loup
