#pragma once

#include <vector>

#include "core/state.hpp"
#include "core/units.hpp"
#include "dynamics/constraints.hpp"
#include "dynamics/piston.hpp"
#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

/// All that a system exchanges energy, volume or momentum with, in the order that a step needs.
class Baths : public Stateful {
 public:
  Baths(const Domain& domain, const Forces& forces, Motion& motion, Constraints& constraints,
        const Units& units, std::uint64_t seed, StateRegistry& registry);

  /// A thermostat or barostat carries on from the one before it, if that was of its kind.
  void configure(const Method& method);

  void open_step(const Tick& tick) {
    if (is_active_) open(tick);
  }
  [[nodiscard]] bool acts_mid_step() const { return acts_mid_step_; }
  void mid_step(const Tick& tick) { act(&ThermostatStyle::middle, tick); }
  void close_step(const Tick& tick) {
    if (is_active_) close(tick);
  }

  /// There must be a barostat.
  [[nodiscard]] Stretch stretch() const { return piston_.stretch(); }

  /// Turns time round for the thermostats and the barostat.
  void reverse();

  /// Scales the velocities once, unless they are zero.
  void set_temperature(double temperature);
  void remove_momentum(const MomentumRemoval& removal);

  /// Throws a RunError if a thermostat that only rescales would have no velocities to work with.
  void require_motion(const Method& method);

  /// The energy that they have taken. With the system's, it is conserved.
  [[nodiscard]] double energy() const { return heat_ + piston_.kinetic_energy(); }

  /// Of the whole system.
  [[nodiscard]] double freedom() const { return freedom_; }

  void state(Archive& archive) override;

  // These are for the thermostats of one stream. The barostat counts as part of the first.

  /// The energy that they have taken since the last call, or since they began.
  double take_heat(std::uint64_t stream);
  /// Carries their own motion from one engine to another. Null makes them start from rest.
  void carry(std::uint64_t stream, Archive* archive);

 private:
  struct Active {
    Thermostat thermostat;
    ThermostatStyle style;
    double freedom;
    std::vector<double> memory;
    double heat = 0;
  };

  void yield_to_constraints();
  void open(const Tick& tick);
  void close(const Tick& tick);
  void act(void (*ThermostatStyle::*moment)(Bath&), const Tick& tick);
  [[nodiscard]] double first_temperature(const Tick& tick) const {
    return thermostats_.at(0).thermostat.temperature.at(tick.progress);
  }

  const Domain& domain_;
  Motion& motion_;
  Constraints& constraints_;
  Units units_;
  std::uint64_t seed_;
  double dt_ = 0;
  bool is_active_ = false;
  bool acts_mid_step_ = false;
  Axes isolated_{};
  double freedom_ = 0;
  std::vector<Active> thermostats_;
  std::vector<MomentumRemoval> removals_;
  Piston piston_;
  double heat_ = 0;
  double booked_ = 0;  // the part of energy() that is not the barostat's to report
};

}  // namespace loup
