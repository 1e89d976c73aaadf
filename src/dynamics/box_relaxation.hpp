#pragma once

#include <optional>

#include "core/box.hpp"
#include "core/vec3.hpp"

namespace loup {

/// Lets a minimiser stretch the box until the pressure of the forces, without that of the
/// velocities, meets a target. Its coordinates are the logarithms of the edges.
struct BoxRelaxation {
  Vec3 pressure;                    // as energy per volume
  Axes axes{};                      // periodic ones only
  Axes linked{};                    // those of them that stretch as one
  double max_strain = 0;            // of an edge in one step
  std::optional<Vec3> fixed_point;  // or else the box's origin stays put
  /// With the edges of a reference box, unequal pressures are a load on that box (Parrinello and
  /// Rahman 1981), and the final ones miss them by the order of the strain.
  std::optional<Vec3> reference;

  /// Projects `values` onto the strains that the box is allowed to make.
  [[nodiscard]] Vec3 allowed(const Vec3& values) const;

  /// The force on each axis's strain: minus the derivative of the enthalpy with respect to it.
  [[nodiscard]] Vec3 forces(const Box& box, const Tensor& virial) const;

  /// The work against the load on the way from a box with these edges, which are its reference.
  [[nodiscard]] double work(const Box& box, const Vec3& from) const;
};

}  // namespace loup
