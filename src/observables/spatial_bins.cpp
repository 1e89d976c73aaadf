#include "observables/spatial_bins.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/archive_items.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

/// A whole number, cut off far beyond any count of bins.
std::int64_t bounded(double number) {
  return static_cast<std::int64_t>(std::fmin(std::fmax(number, -1e18), 1e18));
}

}  // namespace

double SpatialBins::lay_out(const Box& box, std::string_view name) {
  double count = shells ? static_cast<double>(shells->bins) : 1;
  for (Axis& a : axes) {
    const double low = a.bounds[0].value_or(is_reduced ? 0 : box.origin[a.axis]);
    const double high =
        a.bounds[1].value_or(is_reduced ? 1 : box.origin[a.axis] + box.edges[a.axis]);
    if (low >= high)
      throw InputError(fmt::format("{}: the bounds of the bins are in the wrong order", name));
    const double origin = a.fraction ? low + *a.fraction * (high - low) : a.origin;
    // A bin that only rounding would add is left out.
    const double first = std::floor((low - origin) / a.width + 1e-10);
    a.low = origin + first * a.width;
    a.bins =
        std::max<std::int64_t>(1, bounded(std::ceil((high - origin) / a.width - 1e-10) - first));
    count *= static_cast<double>(a.bins);
  }
  if (count > 1e15)
    throw InputError(fmt::format("{}: {:.3g} bins are too many to number", name, count));
  return count;
}

std::int64_t SpatialBins::bin_of(const Box& box, const Vec3& position) const {
  std::int64_t number = 0;
  if (shells) {
    Vec3 apart = position - shells->centre;
    if (shells->uses_nearest_image) apart = box.nearest_image(apart);
    if (!axes.empty()) apart[axes[0].axis] = 0;
    const std::int64_t shell =
        bounded(std::floor((norm(apart) - shells->inner) * (1 / shells->width)));
    number = std::clamp<std::int64_t>(shell, 0, shells->bins - 1);
    if (number != shell && outliers == Outliers::kDropped) return 0;
  }
  for (const Axis& a : axes) {
    const double x = is_reduced ? box.fractions(position)[a.axis] : position[a.axis];
    const std::int64_t bin = bounded(std::floor((x - a.low) * (1 / a.width)));
    const bool is_below = bin < 0, is_above = bin >= a.bins;
    if (is_above && outliers != Outliers::kKept) return 0;
    if (is_below &&
        (outliers == Outliers::kDropped || (outliers == Outliers::kMixed && a.bounds[0])))
      return 0;
    number = number * a.bins + std::clamp<std::int64_t>(bin, 0, a.bins - 1);
  }
  return number + 1;
}

std::vector<double> SpatialBins::centre(std::size_t bin) const {
  std::vector<double> point(axes.size());
  for (std::size_t k = axes.size(); k-- > 0; bin /= axes[k].bins)
    point[k] = axes[k].low + (static_cast<double>(bin % axes[k].bins) + 0.5) * axes[k].width;
  if (shells)
    point.insert(point.begin(), shells->inner + (static_cast<double>(bin) + 0.5) * shells->width);
  return point;
}

double SpatialBins::volume(std::size_t bin, Box box) const {
  if (shells) {
    const double middle = centre(bin)[0], width = shells->width;
    return std::numbers::pi * width *
           (axes.empty() ? 4 * middle * middle + width * width / 3 : 2 * middle * axes[0].width);
  }
  for (const Axis& a : axes) box.edges[a.axis] = a.width * (is_reduced ? box.edges[a.axis] : 1);
  return box.volume();
}

void SpatialBins::state(Archive& archive) {
  for (Axis& axis : axes) archive_items(archive, axis.low, axis.bins);
}

}  // namespace loup
