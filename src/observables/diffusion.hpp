#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "observables/correlator.hpp"
#include "observables/subsets.hpp"

namespace loup {

/// Finds diffusion coefficients from the slopes of mean squared displacements.
class DiffusionFit {
 public:
  /// With the option `window`.
  DiffusionFit(Options& options, const AnalysisSetup& setup)
      : window_(options.interval("window")), units_(setup.units), dimension_(setup.box.dimension) {}

  /// `table` makes the columns. Those after the lags begin with one for each subset, and each of
  /// these gets a value "diffusion". The window of the whole is reported too.
  [[nodiscard]] AnalysisResult estimate(
      const Correlator& correlator, const Subsets& subsets,
      const std::function<AnalysisResult(Correlator::Means)>& table) const;

 private:
  [[nodiscard]] std::array<std::size_t, 2> choose_window(std::span<const double> times,
                                                         std::span<const double> msd,
                                                         double duration) const;

  std::optional<std::array<double, 2>> window_;
  Units units_;
  int dimension_;
};

}  // namespace loup
