#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "core/state.hpp"
#include "core/tick.hpp"
#include "core/vec3.hpp"
#include "dynamics/bath_context.hpp"
#include "dynamics/streaming.hpp"
#include "system/group.hpp"

namespace loup {

/// The places in a step of velocity Verlet at which a thermostat can act.
enum class StepPart { kBeforeFirstKick, kMidDrift, kAfterSecondKick };

/// Holds some particles at a temperature. Each style is a class that owns its settings and state.
class Thermostat {
 public:
  /// The settings that all styles have.
  struct Coupling {
    Setpoint temperature;
    Group group;                    // the particles whose velocities it changes
    Axes axes = kAllAxes;           // the components that it measures and changes
    std::uint64_t stream = 0;       // thermostats with different streams have unrelated noise
    std::optional<Group> measured;  // the particles whose temperature it reads, if not `group`
    std::optional<double> freedom;  // in place of the degrees of freedom that the engine counts
    Streaming streaming;            // of the measured particles; it leaves that motion alone
    bool is_driven = false;         // a flow heats the particles all the time
  };

  /// What a style's formula needs in one step.
  struct Step {
    const BathContext& context;
    const Tick& tick;
    Axes axes;  // those of the coupling, without z in two dimensions
    double freedom;
    double thermal_energy;  // the target temperature times Boltzmann's constant
    /// For energy that is taken only after act() has returned.
    std::function<void(double)> book_heat;
  };

  explicit Thermostat(Coupling shared) : coupling(std::move(shared)) {}
  virtual ~Thermostat() = default;

  [[nodiscard]] virtual std::string_view style() const = 0;
  [[nodiscard]] virtual bool acts_at(StepPart part, const Tick& /*tick*/) const {
    return part == StepPart::kAfterSecondKick;
  }

  /// Changes the velocities, and returns the kinetic energy that it has taken from the particles.
  virtual double act(const Step& step) = 0;

  /// Whether it only multiplies velocities, and so cannot set particles at rest in motion.
  [[nodiscard]] virtual bool only_rescales() const { return true; }
  /// Whether it can do its job only if some of its particles are in motion already.
  [[nodiscard]] bool needs_motion() const {
    const Setpoint& target = coupling.temperature;
    return only_rescales() && (target.varies() || target.from > 0);
  }
  /// Whether a total momentum of zero stays zero, when it acts on all particles.
  [[nodiscard]] virtual bool conserves_momentum() const { return only_rescales(); }
  /// Whether the fluctuations under it are those of the canonical ensemble.
  [[nodiscard]] virtual bool is_canonical() const { return false; }

  // These three are for a style that has variables of its own.

  /// Takes them over from a thermostat of the stage before, if that is of the same style.
  virtual void continue_from(const Thermostat& /*earlier*/) {}
  /// Turns time round.
  virtual void reverse() {}
  virtual void state(Archive& archive);

  Coupling coupling;
  /// If set, it is called just before each act(), and may change the temperature or the groups.
  std::function<void(Coupling&)> update;
  /// The energy that it has taken from the particles so far.
  double heat = 0;

 protected:
  /// Multiplies the velocities by `factor(twice their kinetic energy)`, unless they are all zero.
  /// Returns the energy that this takes.
  double rescale(const Step& step, const std::function<double(double)>& factor) const;
};

using ThermostatPointer = std::shared_ptr<Thermostat>;

}  // namespace loup
