#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "core/state.hpp"
#include "dynamics/baths.hpp"
#include "dynamics/constraints.hpp"
#include "dynamics/deformer.hpp"
#include "dynamics/method.hpp"
#include "dynamics/motion.hpp"

namespace loup {

/// What an integrator works with.
struct Mechanics {
  const Method& method;
  Domain& domain;
  Forces& forces;
  Motion& motion;
  Constraints& constraints;
  Baths& baths;
  Deformer& deformer;
  StateRegistry& registry;

  /// Brings the lists and then the forces up to date, as Forces::compute.
  std::function<void(bool measure, double lag)> update_forces;
};

/// What the last step of a minimiser has done.
struct Descent {
  std::int64_t evaluations = 0;  // of the forces
  bool has_searched = false;     // along a line; the rest is about that search
  bool has_stalled = false;      // it could move no particle by more than rounding
  double length = 0;             // of its step, as a multiple of the direction
  double largest_move = 0;
};

/// Between steps, the blocks hold positions and velocities of one moment, and the forces are
/// those of that moment. Whatever else an integrator needs is its own state.
class Integrator : protected Mechanics {
 public:
  explicit Integrator(const Mechanics& mechanics) : Mechanics(mechanics) {}
  virtual ~Integrator() = default;

  /// Comes whenever `method` has been set or changed.
  virtual void configure() {}

  /// Comes before the first forces that it will use. It may adjust the state.
  virtual void prepare() {}

  /// Says that something else has changed the velocities, the forces or the time step.
  virtual void interrupt() {}

  virtual void step(const Tick& tick) = 0;

  /// Whether the last step found that no more are needed.
  [[nodiscard]] virtual bool has_converged() const { return false; }

  /// The force that a minimiser compares with its tolerance. The last step must have measured.
  [[nodiscard]] virtual double residual_force() const { return 0; }

  [[nodiscard]] virtual Descent last_descent() const { return {}; }

  virtual void state(Archive& /*archive*/) {}
};

struct IntegratorStyle {
  std::string_view name;
  std::unique_ptr<Integrator> (*make)(const Mechanics& mechanics);
  bool needs_exact_forces = false;
};

std::span<const IntegratorStyle> integrator_styles();
const IntegratorStyle& find_integrator_style(std::string_view name);

std::unique_ptr<Integrator> make_velocity_verlet(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_stormer(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_euler(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_brownian(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_fixed_point(const Mechanics& mechanics);

}  // namespace loup
