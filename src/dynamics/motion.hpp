#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dynamics/method.hpp"
#include "dynamics/mirror_impulses.hpp"
#include "dynamics/mobility.hpp"
#include "forces/forces.hpp"
#include "neighbors/neighbors.hpp"
#include "particles/domain.hpp"

namespace loup {

/// The kicks and drifts that integrators are made of.
///
/// A kick or a scaling is only noted, and happens in the next pass over the particles. So the
/// closing kick of one step, the opening kick of the next and its drift all share one pass. Each is
/// still rounded on its own, which is why looking at the velocities in between changes no bit.
class Motion {
 public:
  Motion(Domain& domain, Forces& forces, Mobility mobility)
      : domain_(domain), forces_(forces), mobility_(std::move(mobility)) {}

  /// For a new stage. `neighbors` is null without pair forces.
  void configure(const Method& method, Mobility mobility, Neighbors* neighbors);

  /// Sets each moving mirror (a reflecting wall) to its position at `tick`.
  void place_mirrors(const Tick& tick);

  /// Comes before the drifts of the step from one tick to the next. It gives the mirrors and
  /// particles that follow formulas the velocities that take them to their positions at the end of
  /// the step.
  void begin_step(const Tick& from, const Tick& to) {
    if (has_paths_) aim_at_paths(from, to);
  }
  /// Comes after these drifts, and gives such particles the velocity of that moment.
  void end_drifts() {
    if (!moves_.empty()) set_move_velocities(step_.to, step_.from);
  }
  /// As Move::velocity.
  void set_move_velocities(double time, double other);

  /// velocity += dt * force / mass, with the forces as they are now. At most two can be waiting.
  void kick(double dt) { kicks_.at(kick_count_++) = dt; }

  /// velocity *= factors, for the free particles of a group, which must outlive the next pass.
  void scale(const Vec3& factors, const Group& group);

  /// position += dt * velocity
  void drift(double dt);
  void drift(double dt, const Stretch& stretch);

  /// Brings the velocities up to date. Call it before reading them or changing the forces.
  void settle() {
    if (kick_count_ > 0 || !scalings_.empty()) update([](Block&, int) {});
  }

  /// Applies the pending kicks and scalings, and calls `task(block, thread)` in the same pass.
  template <class Task>
  void update(const Task& task) {
    domain_.for_each_block([&](Block& block, int thread) {
      advance(block, thread, 0);
      task(block, thread);
    });
    forget_pending();
  }

  /// Likewise, and returns the ordered sum of `term(block)`.
  template <class Sum, class Term>
  Sum update_and_sum(const Term& term) {
    const Sum sum = domain_.sum_blocks<Sum>([&](Block& block, int thread) {
      advance(block, thread, 0);
      return term(block);
    });
    forget_pending();
    return sum;
  }

  /// Like update(), for a task that moves the particles in its own way.
  template <class Task>
  void move(const Task& task) {
    update([&](Block& block, int thread) {
      task(block, thread);
      note_move(block, thread);
    });
  }

  /// Twice the kinetic energy of a group's free particles, along each axis.
  Vec3 twice_kinetic(const Group& group = {});

  /// Turns all velocities round.
  void reverse();

  /// Sends the particles that are behind a wall back, as a mirror would in its own frame.
  /// Returns the momentum that the wall takes from the free ones, along its axis.
  double reflect(Block& block, const Wall& wall) const;

  [[nodiscard]] bool has_lists() const { return neighbors_ != nullptr; }
  [[nodiscard]] const Mobility& mobility() const { return mobility_; }
  [[nodiscard]] const std::vector<Wall>& mirrors() const { return mirrors_; }
  /// They are counted since the stage began, and only for mirrors whose force is recorded.
  [[nodiscard]] MirrorImpulses& impulses() { return impulses_; }

 private:
  struct Scaling {
    Vec3 factors;
    const Group* group;
  };

  /// The step that is being taken, if anything moves by a formula.
  struct Interval {
    double from = 0;
    double to = 0;
    double left = 0;                  // the time that its drifts have yet to cover
    std::vector<double> mirror_ends;  // the positions at its end
  };

  void aim_at_paths(const Tick& from, const Tick& to);
  void sum_impulses(double dt);
  void set_velocity(const Group& group, const Vec3& velocity);
  /// Moves the mirrors on by `dt`, calls `task(block, thread)` to drift the particles, and then
  /// reflects them.
  template <class Task>
  void drift_blocks(double dt, const Task& task);

  /// Applies the pending kicks and scalings to one block, and drifts it for `dt`.
  void advance(Block& block, int thread, double dt);
  void apply_scalings(Block& block) const;
  void advance_each(Block& block, const Vec3* forces, double dt) const;
  void require_between_mirrors(const Block& block) const;
  void note_move(Block& block, int thread) {
    if (mirrors_.size() > 1) require_between_mirrors(block);
    if (neighbors_ != nullptr) neighbors_->note_movement(block, thread);
  }
  void forget_pending() {
    kicks_ = {};
    kick_count_ = 0;
    scalings_.clear();
  }

  Domain& domain_;
  Forces& forces_;
  Mobility mobility_;
  Neighbors* neighbors_ = nullptr;
  std::vector<Wall> mirrors_;
  bool counts_impulses_ = false;
  MirrorImpulses impulses_;
  std::vector<double> block_impulses_;  // of one drift, for each block and each mirror
  std::vector<Move> moves_;
  bool has_paths_ = false;
  double dt_ = 0;
  Interval step_;
  std::optional<double> max_speed_;
  std::vector<Scaling> scalings_;  // these come before the kicks
  std::array<double, 2> kicks_{};
  std::size_t kick_count_ = 0;
};

}  // namespace loup
