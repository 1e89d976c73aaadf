#include "dynamics/box_relaxation.hpp"

namespace loup {

Triangular unequal_load(const Triangular& pressure, const Axes& axes, const Box& box,
                        const Triangular& from) {
  const double mean = mean_along(pressure.diagonal, axes);
  Triangular unequal = pressure;
  for (int k = 0; k < 3; ++k) unequal[k] = axes[k] ? pressure[k] - mean : 0;
  return Box{.edges = from.diagonal, .dimension = box.dimension}.volume() *
         transformed(unequal, box.unflipped().cell() / from);
}

Triangular BoxRelaxation::allowed(const Triangular& values) const {
  const double shared = mean_along(values.diagonal, linked);
  Triangular part;
  for (int k = 0; k < 3; ++k) {
    part.diagonal[k] = linked[k] ? shared : axes[k] ? values[k] : 0;
    part.upper[k] = tilts[k] ? values.upper[k] : 0;
  }
  return part;
}

Triangular BoxRelaxation::forces(const Box& box, const Tensor& virial) const {
  const double even = mean_along(pressure.diagonal, axes) * box.volume();
  return allowed(Triangular::of(virial) - even * Triangular::identity() -
                 unequal_load(pressure, axes, box, reference.value_or(box.unflipped().cell())));
}

double BoxRelaxation::work(const Box& box, const Triangular& from) const {
  const double growth =
      box.volume() - Box{.edges = from.diagonal, .dimension = box.dimension}.volume();
  return mean_along(pressure.diagonal, axes) * growth +
         sum_along(unequal_load(pressure, axes, box, from).diagonal, kAllAxes) / 2;
}

}  // namespace loup
