#pragma once

#include <functional>

#include "core/state.hpp"
#include "dynamics/baths.hpp"
#include "dynamics/method.hpp"
#include "dynamics/motion.hpp"
#include "particles/particle_column.hpp"

namespace loup {

/// Carries out a method's Deformation or BoxUpdate, and flips a box that leans too far.
class Deformer : public Stateful {
 public:
  /// All must outlive it.
  Deformer(const Method& method, Domain& domain, const Forces& forces, Motion& motion, Baths& baths,
           StateRegistry& registry);

  /// Comes whenever the method has been set or changed.
  void configure();

  /// Sets the flow that takes the box from one tick to the next.
  void begin_step(const Tick& from, const Tick& to) {
    if (method_.deformation) aim(*method_.deformation, from, to);
  }
  /// For an integrator without inertia: the whole strain of the step, at once.
  void strain();
  /// Comes last in a step of dynamics.
  void end_step(const Tick& tick) {
    if (method_.deformation) book_work();
    if (method_.box_update && tick.step % method_.box_update->every == 0)
      update_box(*method_.box_update);
  }

  /// Comes before the forces. If it returns true, the lists must be built anew.
  bool flip_if_due() { return method_.flips_at && flip(*method_.flips_at); }

  /// Whether a BoxUpdate has come since the forces were computed.
  [[nodiscard]] bool is_ahead_of_forces() const { return is_ahead_; }
  /// Says that the forces will be computed for the box as it is now. Returns whether it was ahead.
  bool catch_up() {
    if (is_ahead_ && !method_.box_update) positions_of_forces_.clear();
    return std::exchange(is_ahead_, false);
  }
  /// Runs `task` with the box and the positions that the forces belong to.
  void at_last_forces(const std::function<void()>& task);

  void state(Archive& archive) override;

 private:
  void aim(const Deformation& deformation, const Tick& from, const Tick& to);
  [[nodiscard]] double power_of_forces() const;
  void book_work();
  void update_box(const BoxUpdate& update);
  void jump_to(const Box& box);
  void follow_flow(const Group& driven);
  bool flip(double limit);

  const Method& method_;
  Domain& domain_;
  const Forces& forces_;
  Motion& motion_;
  Baths& baths_;
  double first_power_ = 0;  // of the step that is being taken

  bool is_ahead_ = false;
  Box box_of_forces_;
  std::optional<Group> carried_;  // by the last update
  ParticleColumn<Vec3> positions_of_forces_{domain_};
};

}  // namespace loup
