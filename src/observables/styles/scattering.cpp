#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "observables/displacements.hpp"
#include "observables/relaxation.hpp"

namespace loup {
namespace {

constexpr std::size_t kMostWaveNumbers = 12;

/// The self-intermediate scattering function: the mean of cos(k Δx) over particles and axes.
class Scattering final : public Analysis {
 public:
  Scattering(Options& options, const AnalysisSetup& setup)
      : Analysis(setup),
        wave_numbers_(options.positives("wave_number", 2 * std::numbers::pi / sigma_)),
        displacements_(options, setup),
        correlator_(Correlator::Kind::kProduct, options) {
    if (wave_numbers_.size() > kMostWaveNumbers)
      options.fail("wave_number", fmt::format("may list at most {}", kMostWaveNumbers));
    correlator_.share_among_ranks(displacements_.members().part(width()));
    const std::size_t curves = displacements_.types().size() * wave_numbers_.size();
    if (curves > 1) correlator_.keep_terms(curves);
  }

  [[nodiscard]] Needs needs() const override { return displacements_.needs(); }

  /// cos(a - b) is the product of the vectors (cos, sin), so no lag needs a cosine of its own.
  void add(const Sample& sample, Team& team) override {
    const std::span<const double> moved = displacements_.update(sample, team);
    const std::size_t axes = dimension_, waves = wave_numbers_.size();
    phases_.resize(2 * waves * moved.size());
    team.for_each_piece(moved.size() / axes, [&](std::size_t begin, std::size_t end) {
      double* phase = &phases_[begin * width()];
      for (std::size_t member = begin; member < end; ++member) {
        for (const double wave_number : wave_numbers_) {
          for (const double move : moved.subspan(member * axes, axes)) {
            *phase++ = std::cos(wave_number * move);
            *phase++ = std::sin(wave_number * move);
          }
        }
      }
    });
    const auto by_type_and_wave = [&](const Correlator::Piece& piece, std::span<double> sums) {
      for (std::size_t at = 0, member = piece.begin / width(); at < piece.now.size(); ++member) {
        for (double& sum : sums.subspan(displacements_.subset_of(member) * waves, waves)) {
          double product = 0;
          for (const std::size_t end = at + 2 * axes; at < end; ++at)
            product += piece.now[at] * piece.then[at];
          sum += product;
        }
      }
    };
    const auto add_up = [&](std::span<double> sums) { displacements_.types().add_up(sums, waves); };
    correlator_.add(sample, phases_, team, {by_type_and_wave, add_up});
  }

  [[nodiscard]] AnalysisResult result() const override {
    const Quantity lags = lag_column(correlator_, units_);
    const std::vector<std::int64_t> reach = correlator_.reach();
    const bool has_terms = correlator_.has_terms();
    const Subsets shown =
        has_terms ? displacements_.steady_types() : displacements_.types().whole();
    const std::size_t waves = wave_numbers_.size();
    AnalysisResult result = correlator_.sums().estimate([&](Correlator::Means means) {
      AnalysisResult found{{lags}};
      for (std::size_t term = 0; term < shown.size() * waves; ++term) {
        const std::size_t subset = term / waves, wave = term % waves;
        const auto named = [&](Quantity quantity) {
          if (waves > 1) quantity.name += fmt::format("_k{}", wave + 1);
          quantity.legend = fmt::format("k = {:.4g}", wave_numbers_[wave]);
          return shown.of(std::move(quantity), subset);
        };
        const double factor = 1 / (dimension_ * shown.count(subset));
        found.columns.push_back(named({"f", "Fs(k, t)", "",
                                       has_terms ? correlator_.curve_of_term(means, term, factor)
                                                 : correlator_.curve(means, factor),
                                       "", "linear", reach}));
        found.values.push_back(named(relaxation_time(lags, found.columns.back())));
      }
      return found;
    });
    result.note = note_on_relaxation(result);
    return result;
  }

  void state(Archive& archive) override {
    displacements_.state(archive);
    correlator_.state(archive);
  }

  [[nodiscard]] Footprint footprint(const Sampling& sampling) const override {
    const double phases = static_cast<double>(width()) * group_size();
    return correlator_.footprint(phases, sampling,
                                 displacements_.bytes() + sizeof(double) * phases);
  }

 private:
  /// Each particle has a cosine and a sine for each wave number and axis.
  [[nodiscard]] std::size_t width() const { return 2 * wave_numbers_.size() * dimension_; }

  std::vector<double> wave_numbers_;
  Displacements displacements_;
  Correlator correlator_;
  std::vector<double> phases_;
};

}  // namespace

AnalysisStyle scattering_style() {
  return {"scattering",
          "Self-intermediate scattering function",
          {"group", "wave_number", "remove_drift", "points", "max_lag"},
          10,
          read_analysis<Scattering>,
          Spacing::kEvenOrCycles};
}

}  // namespace loup
