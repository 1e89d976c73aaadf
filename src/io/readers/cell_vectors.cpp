#include "io/readers/cell_vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loup::readers {
namespace {

using Basis = std::array<Vec3, 3>;

/// The part of `vector` that is at right angles to some unit vectors.
Vec3 beyond(Vec3 vector, const Basis& units) {
  for (const Vec3& unit : units) vector -= dot(vector, unit) * unit;
  return vector;
}

/// Unit vectors at right angles, by the method of Gram and Schmidt; nothing if the vectors lie in
/// one plane. Those of length 0 get the directions that are left.
std::optional<Basis> orthonormal(const Basis& vectors) {
  Basis units{};
  for (int k = 0; k < 3; ++k) {
    if (norm(vectors[k]) == 0) continue;
    const Vec3 rest = beyond(vectors[k], units);
    if (!(norm(rest) > 1e-9 * norm(vectors[k]))) return {};
    units[k] = rest * (1 / norm(rest));
  }
  for (int k = 0; k < 3; ++k) {
    if (norm(units[k]) > 0) continue;
    Vec3 rest = cross(units[(k + 1) % 3], units[(k + 2) % 3]);
    for (int axis = k; norm(rest) < 0.5; ++axis)
      rest = beyond(Triangular::identity().column(axis % 3), units);
    units[k] = rest * (1 / norm(rest));
  }
  return units;
}

Vec3 in_basis(const Basis& units, const Vec3& vector) {
  return {dot(units[0], vector), dot(units[1], vector), dot(units[2], vector)};
}

}  // namespace

std::string CellVectors::shape(Box& box) {
  const auto without_rounding = [this](Vec3 vector) {
    const double largest =
        std::max({std::abs(vector[0]), std::abs(vector[1]), std::abs(vector[2])});
    for (double& part : vector) part = std::abs(part) <= rounding * largest ? 0 : part;
    return vector;
  };
  Basis cell;
  std::ranges::transform(vectors, cell.begin(), without_rounding);

  bool is_in_place = cell[0][1] == 0 && cell[0][2] == 0 && cell[1][2] == 0;
  for (int k = 0; k < 3; ++k) is_in_place &= cell[k][k] > 0 || cell[k] == Vec3(0, 0, 0);
  if (!is_in_place) {
    new_axes_ = orthonormal(cell);
    if (!new_axes_) return "the cell vectors lie in one plane, so the box has no volume";
    const Basis& axes = *new_axes_;
    if (dot(axes[0], cross(axes[1], axes[2])) < 0) {
      for (int k = 0; k < 3; ++k) {
        if (cell[k][k] < 0 && norm(cell[k]) == -cell[k][k])
          return fmt::format("the box edge along {} is {}; make it positive", kAxisNames[k],
                             cell[k][k]);
      }
      return "the cell vectors are left-handed; swap two of them, or turn one round";
    }
    for (Vec3& vector : cell) vector = without_rounding(in_basis(axes, vector));
  }
  box.edges = {cell[0][0], cell[1][1], cell[2][2]};
  box.tilt = {cell[1][0], cell[2][0], cell[2][1]};
  return {};
}

void CellVectors::turn(StartFile& file, const std::string& path, bool turns_positions) const {
  if (!new_axes_) return;
  System& system = file.system;
  const Vec3 origin = system.box.origin;
  for (Vec3& position : system.position) {
    if (!turns_positions) break;
    const double height = position[2];
    position = origin + in_basis(*new_axes_, position - origin);
    // A turn about z must leave a flat system exactly in its plane.
    if ((*new_axes_)[2][0] == 0 && (*new_axes_)[2][1] == 0 && (*new_axes_)[2][2] > 0)
      position[2] = height;
  }
  for (std::vector<Vec3>* motion : {&system.velocity, &file.momentum}) {
    for (Vec3& vector : *motion) vector = in_basis(*new_axes_, vector);
  }
  file.warnings.push_back(path +
                          ": the cell has been rotated, with the positions and velocities, so that "
                          "its first vector lies along x and its second in the xy plane");
}

}  // namespace loup::readers
