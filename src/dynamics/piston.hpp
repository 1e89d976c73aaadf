#pragma once

#include <vector>

#include "core/state.hpp"
#include "dynamics/method.hpp"
#include "dynamics/motion.hpp"

namespace loup {

/// The moving box of the barostat of Martyna, Tobias and Klein (1994), in the splitting of
/// Tuckerman and others (2006). Its own Nosé-Hoover chain keeps it at the system's temperature.
class Piston {
 public:
  /// What holds for one step.
  struct Setting {
    const Barostat& barostat;
    Box box;        // with its faces fitted
    Vec3 pressure;  // the target, as energy per volume
    double thermal_energy;
    double freedom;
    double particles;    // that are free
    double mass_energy;  // the thermal energy that the masses are made for
    double dt;
  };

  Piston(const Domain& domain, const Forces& forces, Motion& motion)
      : domain_(domain), forces_(forces), motion_(motion) {}

  // Each takes half a step.

  /// Returns the energy that it takes from the piston.
  double thermalise(const Setting& setting);

  /// By the difference of the pressures. The virial must have been measured. Returns the energy
  /// that drag takes.
  double accelerate(const Setting& setting);

  /// Particles slow down as space expands.
  void slow_particles(const Setting& setting);

  [[nodiscard]] const Vec3& rate() const { return rate_; }
  [[nodiscard]] double kinetic_energy() const { return mass_ / 2 * dot(rate_, rate_); }

  void stop();
  void reverse();
  void state(Archive& archive);

 private:
  [[nodiscard]] double volume_coupling(const Setting& setting) const;

  const Domain& domain_;
  const Forces& forces_;
  Motion& motion_;
  Group all_;
  Vec3 rate_;        // of the logarithm of each edge
  double mass_ = 0;  // of each axis
  std::vector<double> chain_;
};

}  // namespace loup
