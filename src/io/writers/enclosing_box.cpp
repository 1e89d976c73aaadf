#include "io/writers/enclosing_box.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace loup {

Box enclosing_box(const Frame& frame) {
  constexpr double kMargin = 0.5;
  constexpr double kRounding = 1e-6;  // how far a coordinate may move when stored as a float
  Box box = frame.box;
  for (int k = 0; k < 3; ++k) {
    if (box.periodic[k]) continue;
    double least = frame.position.empty() ? 0 : std::numeric_limits<double>::infinity();
    double most = -least;
    for (const Vec3& place : frame.position) {
      const Vec3 position = frame.box.upright(place);
      least = std::min(least, position[k] - kRounding * std::abs(position[k]));
      most = std::max(most, position[k] + kRounding * std::abs(position[k]));
    }
    const bool has_size = box.edges[k] > 0 && k < box.dimension;
    double low = box.origin[k];
    double high = low + box.edges[k];
    if (has_size && least >= low && most < high) continue;
    if (!has_size || least < low) low = least - kMargin;
    if (!has_size || most >= high) high = most + kMargin;
    // The faces of the other axes stay in their planes.
    for (int along = 0; along < k && has_size; ++along) {
      double& tilt = box.tilt[along + k - 1];
      box.origin[along] += tilt * (low - frame.box.origin[k]) / box.edges[k];
      tilt *= (high - low) / box.edges[k];
    }
    box.origin[k] = low;
    box.edges[k] = high - low;
  }
  return box;
}

}  // namespace loup
