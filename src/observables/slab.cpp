#include "observables/slab.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "observables/result.hpp"

namespace loup {
namespace {

/// The mean of the bins that lie from `near` to `far` of the middle, in units of the whole length.
double mean_between(std::span<const double> profile, double near, double far) {
  const auto bins = static_cast<double>(profile.size());
  double sum = 0;
  double total = 0;
  for (std::size_t bin = 0; bin < profile.size(); ++bin) {
    const double distance = std::abs(static_cast<double>(bin) + 0.5 - bins / 2);
    const double weight =
        std::max(0.0, std::min(distance + 0.5, far * bins) - std::max(distance - 0.5, near * bins));
    sum += weight * profile[bin];
    total += weight;
  }
  return sum / total;
}

}  // namespace

std::array<double, 3> measure_slab(std::span<const double> density) {
  const double mean = mean_between(density, 0, 1);
  double liquid = std::ranges::max(density);
  double vapour = std::ranges::min(density);
  double share = 0;
  for (int pass = 0; pass < 4; ++pass) {
    share = std::clamp((mean - vapour) / (liquid - vapour), 0.0, 1.0);
    liquid = mean_between(density, 0, share / 4);
    vapour = mean_between(density, 0.5 - (1 - share) / 4, 1);
  }
  return {liquid, vapour, share};
}

/// Centring lines up the longest density wave of every sample, so even a uniform fluid gets a bump.
/// But that bump is a cosine and not a step, and its height is only that of a fluctuation.
std::string_view find_flaw_of_slab(std::span<const double> density, double particles) {
  // S(k) of the longest wave is 1 or less in a gas or a liquid, and grows with the size of a slab.
  constexpr double kLeastStructureFactor = 10;
  // A profile's variance, over that of a step between its two densities, is 1 for sharp
  // interfaces, about 0.85 for usual ones, and 0.62 for a cosine.
  constexpr double kLeastSharpness = 0.68;
  const auto bins = static_cast<double>(density.size());
  const double mean = mean_between(density, 0, 1);
  double wave = 0;
  double variance = 0;
  for (std::size_t bin = 0; bin < density.size(); ++bin) {
    const double phase = 2 * std::numbers::pi * (static_cast<double>(bin) + 0.5) / bins;
    wave -= std::cos(phase) * (density[bin] - mean) / (mean * bins);
    variance += (density[bin] - mean) * (density[bin] - mean) / bins;
  }
  if (!(wave > 0 && particles * wave * wave >= kLeastStructureFactor))
    return "the middle is no denser than the fluctuations of one phase would make it";
  const auto [liquid, vapour, share] = measure_slab(density);
  if (!(variance >= kLeastSharpness * (liquid - vapour) * (liquid - vapour) * share * (1 - share)))
    return "the profile is one smooth wave without plateaus, as near a critical point";
  return {};
}

bool has_flat_middle(std::span<const double> density) {
  constexpr double kMostSlope = 0.015;  // of the whole step; a cylinder has 0.02, and a ball 0.03
  const auto [liquid, vapour, share] = measure_slab(density);
  return std::abs(mean_between(density, 0, share / 8) - liquid) <= kMostSlope * (liquid - vapour);
}

double interface_width(std::span<const double> density) {
  const auto [liquid, vapour, share] = measure_slab(density);
  const std::ptrdiff_t bins = std::ssize(density);
  if (!(liquid > vapour)) return kUnknown;
  // Going outwards from the interface, the first crossing counts, so noise in the plateaus does
  // not.
  const auto distance_to = [&, low = vapour, step = liquid - vapour](
                               double level, std::ptrdiff_t start, int way) {
    const auto excess = [&](std::ptrdiff_t bin) { return (density[bin] - low) / step - level; };
    for (std::ptrdiff_t bin = start; bin + way >= 0 && bin + way < bins; bin += way) {
      if ((excess(bin) > 0) == (excess(bin + way) > 0)) continue;
      return static_cast<double>(std::abs(bin - start)) +
             excess(bin) / (excess(bin) - excess(bin + way));
    }
    return kUnknown;
  };
  double sum = 0;
  for (const int outwards : {-1, 1}) {
    const double middle = (1 + outwards * share) * static_cast<double>(bins) / 2;
    const std::ptrdiff_t start = std::min(static_cast<std::ptrdiff_t>(middle), bins - 1);
    const double height = (density[start] - vapour) / (liquid - vapour);
    // In a sharp profile, the bin at the interface may itself lie beyond either level.
    sum += height > 0.1 ? distance_to(0.1, start, outwards) : -distance_to(0.1, start, -outwards);
    sum += height > 0.9 ? -distance_to(0.9, start, outwards) : distance_to(0.9, start, -outwards);
  }
  return sum / 2 / static_cast<double>(bins);
}

}  // namespace loup
