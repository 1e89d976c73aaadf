#pragma once

#include <algorithm>
#include <array>

#include "core/box.hpp"

namespace loup {

/// What the lower and the upper face of the box do along each axis:
///   p  is periodic
///   f  is fixed, and particles may pass it
///   s  shrinks onto the particles
///   m  does so too, but keeps the box at least as large as it was
struct Boundary {
  struct Shrinking {
    Vec3 margin;                 // between the particles and an s or m face
    std::array<Vec3, 2> limits;  // that the lower and upper m faces do not come inside
  };

  std::array<std::array<char, 2>, 3> faces{{{'p', 'p'}, {'p', 'p'}, {'p', 'p'}}};
  Shrinking shrinking;

  [[nodiscard]] bool has(char kind) const {
    return std::ranges::any_of(faces,
                               [kind](auto face) { return face[0] == kind || face[1] == kind; });
  }
  [[nodiscard]] bool follows_particles() const { return has('s') || has('m'); }

  /// Takes the limits and margins from a new box, and returns that box with these faces.
  Box adopt(Box box);

  /// Moves the s and m faces of `box` to the particles, as they lie with the box set upright.
  void fit(Box& box, const Extent& particles) const;

  /// Whether a place lies beyond an f face.
  [[nodiscard]] bool has_lost(const Box& box, const Vec3& place) const;
};

}  // namespace loup
