#include "dynamics/constraints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "loup/error.hpp"

namespace loup {
namespace {

constexpr std::string_view kStepAdvice =
    "Lower dt, raise constraints.sweeps, or check that the lengths can all hold at once. A taut "
    "line or a flat net of rigid links needs projection, or springs";

}  // namespace

Constraints::Constraints(const ConstraintModel& model, Domain& domain, Motion& motion)
    : domain_(domain),
      motion_(motion),
      projects_(model.projects),
      sweeps_(model.sweeps),
      tolerance_(model.tolerance),
      solver_(model.list, domain.team()) {
  if (!empty()) domain.track_places();
}

/// Calls `apply(n, place)` for each of the solver's particles.
template <class Apply>
void Constraints::for_each_particle(const Apply& apply) {
  domain_.team().for_each_piece(solver_.particles().size(),
                                [&](std::size_t begin, std::size_t end) {
                                  for (std::size_t n = begin; n < end; ++n)
                                    apply(n, domain_.place(solver_.particles()[n]));
                                });
}

template <class Fill>
void Constraints::load(const Fill& fill) {
  motion_.settle();
  const Mobility& mobility = motion_.mobility();
  for_each_particle([&](std::size_t n, const Domain::Place& place) {
    solver_.inverse_masses()[n] = mobility.inverse_mass(*place.block, place.k);
  });
  const auto velocity = [&](std::int64_t index) {
    return mobility.moves(index) ? domain_.place(index).velocity() : Vec3();
  };
  domain_.team().for_each_piece(solver_.rows().size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t n = begin; n < end; ++n) {
      Row& row = solver_.rows()[n];
      Line& line = solver_.lines()[n];
      const std::int64_t a = solver_.particles()[row.ends[0]];
      const std::int64_t b = solver_.particles()[row.ends[1]];
      line.along = domain_.separation(a, b);
      line.multiplier = 0;
      fill(row, line, velocity(a) - velocity(b) + domain_.box().flow.gradient * line.along);
    }
  });
}

/// Changes the velocities so that they cover the solver's shifts in `dt`.
void Constraints::shift_velocities(double dt) {
  motion_.forget_kinetic();
  for_each_particle([&](std::size_t n, const Domain::Place& place) {
    place.velocity() += 1 / dt * solver_.shifts()[n];
  });
}

void Constraints::aim(double dt) {
  load([&](Row& row, Line& line, const Vec3& relative) {
    row.unshifted = line.along + dt * relative;
  });
  if (projects_) {
    solver_.project(0, sweeps_);
  } else {
    require_converged(solver_.shake(tolerance_, sweeps_), kStepAdvice);
  }
  shift_velocities(dt);
}

void Constraints::make_velocities_tangent(double dt) {
  load([&](Row&, Line& line, const Vec3& relative) { line.gap = dt * dot(line.along, relative); });
  require_converged(solver_.solve_linear(tolerance_, sweeps_), kStepAdvice);
  shift_velocities(dt);
}

void Constraints::fit_positions() {
  if (empty()) return;
  load([](Row& row, Line& line, const Vec3&) { row.unshifted = line.along; });
  if (solver_.project(tolerance_, 1).error <= tolerance_) return;
  const auto worst = solver_.project(tolerance_, std::max(sweeps_, ConstraintModel().sweeps));
  if (!projects_)
    require_converged(worst,
                      "Start nearer to the lengths, with a slack rope bent, and check that they "
                      "can all hold at once");
  for_each_particle(
      [&](std::size_t n, const Domain::Place& place) { place.position() += solver_.shifts()[n]; });
}

Tensor Constraints::virial(Forces& forces) {
  if (empty()) return {};
  std::vector<Vec3> acceleration(domain_.topology().size());
  motion_.settle();
  domain_.for_each_block([&](const Block& block, int thread) {
    const std::span<const Vec3> on = forces.on(block, thread);
    for (std::size_t k = 0; k < block.size(); ++k) {
      acceleration[block.index[k]] = motion_.mobility().inverse_mass(block, k) * on[k];
    }
  });
  // The second derivative of each squared distance must vanish.
  load([&](Row& row, Line& line, const Vec3& relative) {
    const auto& index = solver_.particles();
    line.gap =
        dot(line.along, acceleration[index[row.ends[0]]] - acceleration[index[row.ends[1]]]) +
        dot(relative, relative);
  });
  Team& team = domain_.team();
  const std::span<const Line> lines = solver_.lines();
  const auto largest = team.sum_pieces<ConstraintSolver::Worst>(lines.size(), [&](std::size_t n) {
    return ConstraintSolver::Worst{std::abs(lines[n].gap) / dot(lines[n].along, lines[n].along), n};
  });
  solver_.solve_linear(tolerance_ * largest.error, sweeps_);
  return team
      .sum_pieces<ForceSums>(lines.size(),
                             [&](std::size_t n) {
                               ForceSums one;
                               one.add(0, lines[n].along, lines[n].multiplier);
                               return one;
                             })
      .virial;
}

double Constraints::count_within(const Group& group) const {
  const Mobility& mobility = motion_.mobility();
  return static_cast<double>(std::ranges::count_if(solver_.rows(), [&](const Row& row) {
    int inside = 0;
    int free = 0;
    for (const std::size_t end : row.ends) {
      const std::int64_t index = solver_.particles()[end];
      free += mobility.is_free(index) ? 1 : 0;
      inside += mobility.is_free(index) && group.contains(index) ? 1 : 0;
    }
    return free > 0 && inside == free;
  }));
}

void Constraints::require_converged(const ConstraintSolver::Worst& worst,
                                    std::string_view advice) const {
  if (worst.error <= tolerance_) return;
  const Row& row = solver_.rows()[worst.row];
  const auto id = [&](int end) {
    return domain_.topology().id[solver_.particles()[row.ends[end]]];
  };
  throw RunError(fmt::format(
      "the constraint of length {:g} between particles {} and {} does not converge: {}. {}",
      row.length, id(0), id(1),
      worst.error < ConstraintSolver::kHopeless
          ? fmt::format(
                "after {} sweeps it is off by {:.2g} of its length, and the tolerance is {:g}",
                sweeps_, worst.error, tolerance_)
          : "it turns too far in one step",
      advice));
}

}  // namespace loup
