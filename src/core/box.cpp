#include "core/box.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace loup {

bool Box::wrap(Vec3& position, Image& image) const {
  for (int k = 0; k < 3; ++k) {
    const double low = origin[k];
    const double high = low + edges[k];
    if (!periodic[k] || (position[k] >= low && position[k] < high)) continue;
    double crossings = std::floor((position[k] - low) / edges[k]);
    if (!(std::abs(crossings + image[k]) < std::numeric_limits<std::int32_t>::max())) return false;
    position[k] -= crossings * edges[k];
    // Rounding can leave the result on the upper face, or a hair below the lower one.
    if (position[k] >= high) crossings += 1;
    if (position[k] >= high || position[k] < low) position[k] = low;
    image[k] = static_cast<std::int32_t>(image[k] + crossings);
  }
  return is_finite(position);
}

double ball_volume(double radius, int dimension) {
  return std::numbers::pi * radius * radius * (dimension == 3 ? 4 * radius / 3 : 1);
}

}  // namespace loup
