#include "forces/angular_geometry.hpp"

#include <algorithm>
#include <cmath>

#include "parallel/simd.hpp"

namespace loup {
namespace {

using Batch = AngularBatch;

inline void take_nearest_images(Batch& batch, std::size_t links, const Box& box) {
  // Adding and subtracting this rounds to a whole number, in a way that vectorises on any CPU.
  constexpr double kRounder = 0x1.8p52;
  for (int k = 2; k >= 0; --k) {
    if (!box.periodic[k]) continue;
    const Vec3 vector = box.vector(k);
    const double edge = box.edges[k], per_edge = 1 / edge;
    for (std::size_t m = 0; m < links; ++m) {
      double* along = batch.link[m][k].data();
      for (int j = 0; j < k; ++j) {
        double* across = batch.link[m][j].data();
        for (std::size_t n = 0, size = vector[j] != 0 ? batch.size : 0; n < size; ++n)
          across[n] -= vector[j] * (along[n] * per_edge + kRounder - kRounder);
      }
      for (std::size_t n = 0, size = batch.size; n < size; ++n)
        along[n] -= edge * (along[n] * per_edge + kRounder - kRounder);
    }
  }
}

LOUP_VECTORISED void measure_angles(Batch& __restrict batch, const Box& box) {
  take_nearest_images(batch, 2, box);
  for (std::size_t n = 0, size = batch.size; n < size; ++n) {
    const Vec3 a = Batch::at(batch.link[0], n), b = Batch::at(batch.link[1], n);
    const Vec3 normal = cross(a, b);
    const double per_lengths = 1 / std::sqrt(dot(a, a) * dot(b, b));
    batch.cosine[n] = -dot(a, b) * per_lengths;
    batch.sine[n] = std::sqrt(dot(normal, normal)) * per_lengths;
  }
}

/// Each end is pushed at right angles to its link, in the plane of the three. A straight angle has
/// no such plane and gets no force, which is right for a smooth potential and the mean for a cusp.
LOUP_VECTORISED void find_angle_forces(Batch& __restrict batch) {
  for (std::size_t n = 0, size = batch.size; n < size; ++n) {
    const Vec3 a = Batch::at(batch.link[0], n), b = Batch::at(batch.link[1], n);
    const Vec3 normal = cross(a, b);
    const double a2 = dot(a, a), b2 = dot(b, b), area = std::sqrt(dot(normal, normal));
    const double factor = batch.slope[n] / (a2 * b2 * (area > 0 ? area : 1));
    const Vec3 first = factor * b2 * cross(normal, a), last = factor * a2 * cross(normal, b);
    Batch::put(batch.force[0], n, first);
    Batch::put(batch.force[1], n, Vec3() - first - last);
    Batch::put(batch.force[2], n, last);
  }
}

/// Three members in line leave a dihedral without an angle. It then counts as 90 degrees, and gets
/// no force.
inline bool has_plane(const Vec3& normal, const Vec3& a, const Vec3& b) {
  return dot(normal, normal) > 1e-20 * dot(a, a) * dot(b, b);
}

LOUP_VECTORISED void measure_dihedrals(Batch& __restrict batch, const Box& box) {
  take_nearest_images(batch, 3, box);
  for (std::size_t n = 0, size = batch.size; n < size; ++n) {
    const Vec3 a = Batch::at(batch.link[0], n), b = Batch::at(batch.link[1], n),
               c = Batch::at(batch.link[2], n);
    const Vec3 near = cross(a, b), far = cross(b, c);
    const bool has_near = has_plane(near, a, b), has_far = has_plane(far, b, c);
    const double per_normals = 1 / std::sqrt(dot(near, near) * dot(far, far));
    batch.cosine[n] = has_near && has_far ? dot(near, far) * per_normals : 0;
    batch.sine[n] = has_near && has_far ? std::sqrt(dot(b, b)) * dot(a, far) * per_normals : 1;
  }
}

/// After Blondel and Karplus (1996). It does not divide by the sine, so a flat dihedral is no
/// special case.
LOUP_VECTORISED void find_dihedral_forces(Batch& __restrict batch) {
  for (std::size_t n = 0, size = batch.size; n < size; ++n) {
    const Vec3 a = Batch::at(batch.link[0], n), b = Batch::at(batch.link[1], n),
               c = Batch::at(batch.link[2], n);
    const Vec3 near = cross(a, b), far = cross(b, c);
    const bool has_near = has_plane(near, a, b), has_far = has_plane(far, b, c);
    const double b2 = dot(b, b), torque = batch.slope[n] * std::sqrt(b2);
    const Vec3 first = (has_near && has_far ? torque / dot(near, near) : 0) * near;
    const Vec3 last = (has_near && has_far ? -torque / dot(far, far) : 0) * far;
    const Vec3 shifted = dot(c, b) / b2 * last - dot(a, b) / b2 * first;
    Batch::put(batch.force[0], n, first);
    Batch::put(batch.force[1], n, shifted - first);
    Batch::put(batch.force[2], n, Vec3() - shifted - last);
    Batch::put(batch.force[3], n, last);
  }
}

}  // namespace

const AngularGeometry kAngleGeometry{
    [](Batch& batch, const Box& box) { measure_angles(batch, box); },
    [](Batch& batch) { find_angle_forces(batch); }};
const AngularGeometry kDihedralGeometry{
    [](Batch& batch, const Box& box) { measure_dihedrals(batch, box); },
    [](Batch& batch) { find_dihedral_forces(batch); }};

}  // namespace loup
