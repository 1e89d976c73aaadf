#pragma once

#include <algorithm>
#include <cmath>

#include "core/vec3.hpp"

namespace loup {

/// An orthogonal box. An open axis may have an edge of 0, which means that it has no size.
/// In two dimensions the z axis is open and every z is 0.
struct Box {
  Vec3 origin;
  Vec3 edges;
  Axes periodic = kAllAxes;
  int dimension = 3;

  /// The area in two dimensions; 0 if an axis has no size.
  [[nodiscard]] double volume() const {
    return edges[0] * edges[1] * (dimension == 3 ? edges[2] : 1.0);
  }

  /// Moves `position` into [origin, origin + edges) on the periodic axes and counts the crossings.
  /// Returns false if it is not finite, or so far away that `image` cannot count them.
  [[nodiscard]] bool wrap(Vec3& position, Image& image) const;

  [[nodiscard]] Vec3 unwrapped(const Vec3& position, const Image& image) const {
    return position + Vec3(image[0] * edges[0], image[1] * edges[1], image[2] * edges[2]);
  }

  [[nodiscard]] Vec3 upper_corner() const { return origin + edges; }

  /// Changes one edge by a factor, and keeps the centre.
  void stretch(int axis, double factor) {
    origin[axis] += edges[axis] * (1 - factor) / 2;
    edges[axis] *= factor;
  }

  /// The point that lies in this box as `position` does in `before`.
  [[nodiscard]] Vec3 remapped(Vec3 position, const Box& before) const {
    for (int k = 0; k < dimension; ++k)
      position[k] = origin[k] + (position[k] - before.origin[k]) / before.edges[k] * edges[k];
    return position;
  }

  /// The shortest of the periodic images of a separation.
  [[nodiscard]] Vec3 nearest_image(Vec3 separation) const {
    for (int k = 0; k < 3; ++k) {
      if (!periodic[k] || 2 * std::abs(separation[k]) <= edges[k]) continue;
      separation[k] -= edges[k] * std::round(separation[k] / edges[k]);
    }
    return separation;
  }

  /// Lengthens each edge by `growth` times itself, while the point `fixed` stays put.
  void stretch(const Vec3& fixed, const Vec3& growth) {
    origin += scaled(origin - fixed, growth);
    edges += scaled(edges, growth);
  }

  bool operator==(const Box&) const = default;
};

/// The volume of a ball, or the area of a disk.
double ball_volume(double radius, int dimension);

/// The lowest and highest coordinates of some points.
struct Extent {
  Vec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3 high = Vec3() - low;

  void operator+=(const Extent& other) {
    for (int k = 0; k < 3; ++k) {
      low[k] = std::min(low[k], other.low[k]);
      high[k] = std::max(high[k], other.high[k]);
    }
  }
};

}  // namespace loup
