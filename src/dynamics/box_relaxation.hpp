#pragma once

#include <optional>

#include "core/box.hpp"

namespace loup {

/// Lets a minimiser strain the box until the pressure of the forces, without that of the
/// velocities, meets a target. Its coordinates are the logarithms of the edges, and the shears.
struct BoxRelaxation {
  Triangular pressure;              // as energy per volume
  Axes axes{};                      // periodic ones only
  Axes linked{};                    // those of them that stretch as one
  double max_strain = 0;            // of an edge or a tilt in one step
  std::optional<Vec3> fixed_point;  // or else the box's origin stays put
  Axes tilts{};                     // those that move
  HeldTilts held;

  /// With the cell of a reference box, unequal pressures are a load on that box (Parrinello and
  /// Rahman 1981), and the final ones miss them by the order of the strain.
  std::optional<Triangular> reference;

  /// Projects `values` onto the strains that the box is allowed to make.
  [[nodiscard]] Triangular allowed(const Triangular& values) const;

  /// The force on each strain: minus the derivative of the enthalpy with respect to it.
  [[nodiscard]] Triangular forces(const Box& box, const Tensor& virial) const;

  /// The work against the load on the way from a box with this cell, which is its reference.
  [[nodiscard]] double work(const Box& box, const Triangular& from) const;
};

/// What a target pressure, less its mean along `axes`, adds to the derivative of the energy with
/// respect to each strain of `box`. It is a load on the unflipped cell `from`.
Triangular unequal_load(const Triangular& pressure, const Axes& axes, const Box& box,
                        const Triangular& from);

}  // namespace loup
