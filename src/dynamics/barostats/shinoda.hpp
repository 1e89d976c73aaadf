#pragma once

#include <cmath>
#include <utility>

#include "dynamics/barostats/barostat.hpp"
#include "particles/domain.hpp"

namespace loup {

/// The barostat of Shinoda, Shiga and Mikami (2004), with the details that LAMMPS's npt has, so
/// that scripts follow the same path in both programs.
class ShinodaBarostat final : public Barostat {
 public:
  using Barostat::Barostat;

  /// The masses stay those of this kT until the next call.
  void begin_run(double thermal_energy) { reference_energy = last_energy = thermal_energy; }

  Vec3 reference_edges;  // of the box that unequal pressures refer to
  double reference_energy = 0;
  double last_energy = 0;  // the kT of the last half step

 private:
  [[nodiscard]] double volume_coupling(const BathContext& context) const override {
    return 1 / (count_of(settings.axes) * static_cast<double>(context.domain.topology().size()));
  }
  [[nodiscard]] Axes coupled_axes() const override { return settings.axes; }

  /// The unequal part of the pressures is a stress on the reference box.
  [[nodiscard]] Vec3 load(const Box& box, const Vec3& pressure) const override {
    const Box reference{.edges = reference_edges, .dimension = box.dimension};
    const double mean = mean_along(pressure, settings.axes);
    Vec3 felt = pressure;
    for (int k = 0; k < box.dimension; ++k) {
      felt[k] = mean + (pressure[k] - mean) * reference.volume() / box.volume() *
                           std::pow(box.edges[k] / reference.edges[k], 2);
    }
    return felt;
  }

  [[nodiscard]] double energy_of_masses(double /*thermal_energy*/) const override {
    return reference_energy;
  }

  /// During a ramp, a step opens with the temperature of the step before.
  double energy_of_chain(double thermal_energy, bool opens_step) override {
    const double before = std::exchange(last_energy, thermal_energy);
    return opens_step ? before : thermal_energy;
  }

  /// Linked axes count as one degree of freedom only if they are all the axes that there are.
  [[nodiscard]] std::array<double, 2> freedom_and_weight(int dimension) const override {
    return {count_of(linked_axes()) < dimension ? count_of(settings.axes) : 1, 1};
  }
};

}  // namespace loup
