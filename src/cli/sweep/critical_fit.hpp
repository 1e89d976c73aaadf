#pragma once

#include <optional>
#include <span>

#include "cli/sweep/seeds.hpp"

namespace loup::cli {

/// The two phases at one temperature.
struct Coexistence {
  double temperature = 0;
  Estimate liquid;  // densities
  Estimate vapour;
};

/// With t = Tc - T, the densities are density + diameter_slope t ± amplitude t^exponent / 2.
struct CriticalFit {
  Estimate temperature;
  Estimate density;
  double exponent = 0;
  double amplitude = 0;
  double diameter_slope = 0;
};

/// Fits the scaling law with the Ising exponent, and the law of rectilinear diameters, to three or
/// more temperatures. Empty if the densities do not approach each other as the temperature rises.
std::optional<CriticalFit> fit_critical_point(std::span<const Coexistence> points, int dimension);

}  // namespace loup::cli
