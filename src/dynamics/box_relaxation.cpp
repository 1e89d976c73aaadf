#include "dynamics/box_relaxation.hpp"

namespace loup {
namespace {

/// What the differences between the target pressures add to the derivative of the energy with
/// respect to each axis's strain.
Vec3 unequal_load(const BoxRelaxation& relaxation, const Box& box, const Vec3& from) {
  const double mean = mean_along(relaxation.pressure, relaxation.axes);
  const double volume = Box{.edges = from, .dimension = box.dimension}.volume();
  Vec3 load;
  for (int k = 0; k < 3; ++k) {
    if (!relaxation.axes[k]) continue;
    const double stretch = box.edges[k] / from[k];
    load[k] = (relaxation.pressure[k] - mean) * volume * stretch * stretch;
  }
  return load;
}

}  // namespace

Vec3 BoxRelaxation::allowed(const Vec3& values) const {
  const double shared = mean_along(values, linked);
  Vec3 part;
  for (int k = 0; k < 3; ++k) part[k] = linked[k] ? shared : axes[k] ? values[k] : 0;
  return part;
}

Vec3 BoxRelaxation::forces(const Box& box, const Tensor& virial) const {
  const double even = mean_along(pressure, axes) * box.volume();
  return allowed(Vec3(virial[0] - even, virial[1] - even, virial[2] - even) -
                 unequal_load(*this, box, reference.value_or(box.edges)));
}

double BoxRelaxation::work(const Box& box, const Vec3& from) const {
  const double growth = box.volume() - Box{.edges = from, .dimension = box.dimension}.volume();
  const Vec3 load = unequal_load(*this, box, from);
  return mean_along(pressure, axes) * growth + (load[0] + load[1] + load[2]) / 2;
}

}  // namespace loup
