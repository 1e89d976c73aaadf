#pragma once

#include <cmath>
#include <utility>

#include "dynamics/barostats/barostat.hpp"
#include "dynamics/box_relaxation.hpp"
#include "particles/domain.hpp"

namespace loup {

/// The barostat of Shinoda, Shiga and Mikami (2004), with the details that LAMMPS's npt has, so
/// that scripts follow the same path in both programs.
class ShinodaBarostat final : public Barostat {
 public:
  using Barostat::Barostat;

  /// In each half of a drift, a tilt grows by the height that the box had when that half began.
  [[nodiscard]] Stretch stretch(const Box& box, double dt) const override {
    Stretch found = Barostat::stretch(box, dt);
    Triangular& rate = found.rate;
    const double xy_before = rate.upper[0];
    for (int t = 0; t < 3; ++t) rate.upper[t] *= std::exp(-rate[kTiltAxes[t][1]] * dt / 4);
    // What the rate of xy adds to xz does not go by a height, so that stays as it was.
    if (settings.tilts[1])
      rate.upper[1] += (xy_before - rate.upper[0]) * box.tilt[2] / box.edges[2];
    return found;
  }

  /// The masses stay those of this kT until the next call.
  void begin_run(double thermal_energy) { reference_energy = last_energy = thermal_energy; }

  Triangular reference;  // the unflipped cell that unequal pressures refer to
  double reference_energy = 0;
  double last_energy = 0;  // the kT of the last half step

 private:
  [[nodiscard]] double volume_coupling(const BathContext& context) const override {
    if (settings.axes == Axes{}) return 0;
    return 1 / (count_of(settings.axes) * static_cast<double>(context.domain.topology().size()));
  }
  [[nodiscard]] Axes coupled_axes() const override { return settings.axes; }

  /// The unequal part of the pressures is a stress on the reference box.
  [[nodiscard]] Triangular load(const Box& box, const Triangular& pressure) const override {
    return mean_along(pressure.diagonal, settings.axes) * Triangular::identity() +
           unequal_load(pressure, settings.axes, box, reference) * (1 / box.volume());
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
    const bool is_one = count_of(linked_axes()) == dimension && settings.tilts == Axes{};
    return {is_one ? 1 : count_of(settings.axes) + count_of(settings.tilts), 1};
  }
};

}  // namespace loup
