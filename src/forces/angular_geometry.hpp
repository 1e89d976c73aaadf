#pragma once

#include <array>
#include <cstddef>

#include "core/box.hpp"

namespace loup {

/// Angles or dihedrals side by side, so that the compiler can vectorise their geometry.
struct AngularBatch {
  static constexpr std::size_t kRoom = 64;
  using Numbers = std::array<double, kRoom>;
  using Vectors = std::array<Numbers, 3>;

  std::size_t size = 0;
  alignas(64) std::array<Vectors, 3> link;  // from each member to the next
  Numbers cosine, sine;                     // of the angle
  Numbers slope;                            // of the energy, with respect to the angle
  std::array<Vectors, 4> force;             // on each member

  static Vec3 at(const Vectors& vectors, std::size_t n) {
    return {vectors[0][n], vectors[1][n], vectors[2][n]};
  }
  static void put(Vectors& vectors, std::size_t n, const Vec3& vector) {
    for (int k = 0; k < 3; ++k) vectors[k][n] = vector[k];
  }
};

/// The loops on either side of a potential.
struct AngularGeometry {
  /// Brings the links to their nearest images, and fills in the cosines and the sines.
  void (*measure)(AngularBatch& batch, const Box& box);
  /// Turns the slopes into forces.
  void (*find_forces)(AngularBatch& batch);
};

/// The angle is that at the middle member, and 180 degrees if the three are in line.
extern const AngularGeometry kAngleGeometry;
/// The angle is 180 degrees for trans, and its sign is that of IUPAC.
extern const AngularGeometry kDihedralGeometry;

}  // namespace loup
