#include "system/boundary.hpp"

namespace loup {

Box Boundary::adopt(Box box) {
  constexpr double kMargin = 1e-4;  // as a share of the box's first length, as in LAMMPS
  shrinking = {kMargin * box.edges, {box.origin, box.origin + box.edges}};
  for (int k = 0; k < 3; ++k) {
    box.periodic[k] = faces[k][0] == 'p' && k < box.dimension;
    const double below = faces[k][0] == 's' ? shrinking.margin[k] : 0;
    const double above = faces[k][1] == 's' ? shrinking.margin[k] : 0;
    box.origin[k] -= below;
    box.edges[k] += below + above;
  }
  return box;
}

void Boundary::fit(Box& box, const Extent& particles) const {
  const auto shrinks = [](char face) { return face == 's' || face == 'm'; };
  const auto& [margin, limits] = shrinking;
  for (int k = 0; k < box.dimension; ++k) {
    const auto [lower, upper] = faces[k];
    if (!shrinks(lower) && !shrinks(upper)) continue;
    double low = shrinks(lower) ? particles.low[k] - margin[k] : limits[0][k];
    double high = shrinks(upper) ? particles.high[k] + margin[k] : limits[1][k];
    if (lower == 'm') low = std::min(low, limits[0][k]);
    if (upper == 'm') high = std::max(high, limits[1][k]);
    box.origin[k] = low;
    box.edges[k] = high - low;
  }
}

bool Boundary::has_lost(const Box& box, const Vec3& place) const {
  const Vec3 position = box.upright(place);
  for (int k = 0; k < box.dimension; ++k) {
    if ((faces[k][0] == 'f' && position[k] < box.origin[k]) ||
        (faces[k][1] == 'f' && position[k] > box.origin[k] + box.edges[k]))
      return true;
  }
  return false;
}

}  // namespace loup
