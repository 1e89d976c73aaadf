#pragma once

#include <optional>
#include <vector>

#include "core/state.hpp"
#include "core/units.hpp"
#include "dynamics/method.hpp"
#include "dynamics/motion.hpp"

namespace loup {

/// The moving box of the barostat of Martyna, Tobias and Klein (1994), in the splitting of
/// Tuckerman and others (2006). Its own Nosé-Hoover chain keeps it at the system's temperature.
///
/// Functions that return a number give the energy that has left the system and the piston.
class Piston {
 public:
  /// What holds for one stage.
  struct Stage {
    std::optional<Barostat> barostat;
    double dt = 0;
    double freedom = 0;
    double particles = 0;  // that are free
  };

  Piston(const Domain& domain, const Forces& forces, Motion& motion, const Units& units)
      : domain_(domain), forces_(forces), motion_(motion), units_(units) {}

  /// It carries on from the stage before, if that moved the same axes in the same way.
  double configure(Stage stage);
  [[nodiscard]] bool is_active() const { return stage_.barostat.has_value(); }

  // A step calls these in order, with the thermostats after the first and the last. The virial
  // must have been measured.
  double open_step(double temperature, double progress);
  double before_drift();
  [[nodiscard]] Stretch stretch() const { return {rate_, barostat().fixed_point}; }
  double close_step(double temperature, double progress);

  [[nodiscard]] double kinetic_energy() const { return mass_ / 2 * dot(rate_, rate_); }

  void stop();
  void reverse();
  void state(Archive& archive);

 private:
  /// What it aims at in one half of a step.
  struct Target {
    Box box;        // with its faces fitted
    Vec3 pressure;  // as energy per volume
    double thermal_energy = 0;
  };

  [[nodiscard]] const Barostat& barostat() const { return stage_.barostat.value(); }
  void aim(double temperature, double progress);
  [[nodiscard]] double volume_coupling() const;
  [[nodiscard]] double damping() const { return 1 - stage_.dt * barostat().drag / barostat().tau; }
  [[nodiscard]] double work_of_drift() const;

  // Each takes half a step.
  double thermalise(double thermal_energy);
  double accelerate();    // by the difference of the pressures
  void slow_particles();  // as space expands

  const Domain& domain_;
  const Forces& forces_;
  Motion& motion_;
  Units units_;
  Group all_;
  Stage stage_;
  Target target_;
  Vec3 edges_before_;  // the drift
  Vec3 rate_;          // of the logarithm of each edge
  double mass_ = 0;    // of each axis
  std::vector<double> chain_;
};

}  // namespace loup
