#pragma once

#include <string_view>
#include <vector>

#include "dynamics/constraint_solver.hpp"
#include "dynamics/motion.hpp"

namespace loup {

struct ConstraintModel {
  std::vector<Constraint> list;
  bool projects = false;        // the game-physics method, rather than SHAKE and RATTLE
  std::int64_t sweeps = 10000;  // projection makes just so many, and the other at most
  double tolerance = 1e-10;     // of a length, relative to it
};

/// Keeps distances fixed, between nearest images. A failure throws a RunError with the constraint.
class Constraints {
 public:
  Constraints(const ConstraintModel& model, Domain& domain, Motion& motion);

  [[nodiscard]] bool empty() const { return solver_.rows().empty(); }

  /// Changes the velocities so that a drift of `dt` ends with the right distances.
  void aim_drift(double dt) {
    if (!empty()) aim(dt);
  }

  /// Removes the components of the velocities that would change a fixed distance, as RATTLE does.
  /// With the projection method, it leaves the velocities as they are.
  void hold_velocities(double dt) {
    if (!empty() && !projects_) make_velocities_tangent(dt);
  }

  /// Moves the particles of a start state to the right distances, if they are not there.
  void fit_positions();

  /// The virial of the forces that hold the distances at this moment.
  [[nodiscard]] Tensor virial(Forces& forces);

  /// The degrees of freedom that they take from a group.
  [[nodiscard]] double count_within(const Group& group) const;

 private:
  using Row = ConstraintSolver::Row;
  using Line = ConstraintSolver::Line;

  void shift_velocities(double dt);
  void aim(double dt);
  void make_velocities_tangent(double dt);

  /// Calls `fill(row, line, difference of the ends' velocities)`, once `line.along` is set.
  template <class Fill>
  void load(const Fill& fill);
  template <class Apply>
  void for_each_particle(const Apply& apply);
  void require_converged(const ConstraintSolver::Worst& worst, std::string_view advice) const;

  Domain& domain_;
  Motion& motion_;
  bool projects_;
  std::int64_t sweeps_;
  double tolerance_;
  ConstraintSolver solver_;
};

}  // namespace loup
