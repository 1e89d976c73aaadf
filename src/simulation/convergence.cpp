#include "simulation/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/archive_items.hpp"

namespace loup {
namespace {

/// ForceNorms with `length` squared, so that those of several blocks can be added.
struct SquaredNorms : ForceNorms {
  void operator+=(const SquaredNorms& other) {
    length += other.length;
    largest_component = std::max(largest_component, other.largest_component);
    largest_force = std::max(largest_force, other.largest_force);
  }
};

}  // namespace

ForceNorms force_norms(Engine& engine) {
  const auto sums = engine.domain().sum_blocks<SquaredNorms>([&](const Block& block, int thread) {
    SquaredNorms part;
    for (const Vec3& f : engine.forces_on(block, thread))
      part += {{dot(f, f), std::max({std::abs(f[0]), std::abs(f[1]), std::abs(f[2])}), dot(f, f)}};
    return part;
  });
  return {std::sqrt(sums.length), sums.largest_component, std::sqrt(sums.largest_force)};
}

double Convergence::measure_energy() {
  const Engine& engine = simulation_.engine();
  const std::optional<BoxRelaxation>& box = engine.method().minimizer->box;
  return (energy_() + (box ? box->work(engine.domain().box(), first_cell_) : 0)) /
         rules_.energy_unit;
}

ForceNorms Convergence::measure_forces() {
  Engine& engine = simulation_.engine();
  ForceNorms norms = force_norms(engine);
  if (const std::optional<BoxRelaxation>& box = engine.method().minimizer->box) {
    const Triangular on_box = box->forces(engine.domain().box(), engine.measures().total().virial);
    for (int part = 0; part < 6; ++part) {
      const double force = on_box[part];
      norms = {std::hypot(norms.length, force), std::max(norms.largest_component, std::abs(force)),
               std::max(norms.largest_force, std::abs(force))};
    }
  }
  return norms;
}

void Convergence::begin_run() {
  first_cell_ = simulation_.engine().domain().box().unflipped().cell();
  energies.fill(compared_energy_ = measure_energy());
  forces.fill(measure_forces());
  next = simulation_.clock.step + 1;
}

double Convergence::residual_force() const {
  const std::array norms{forces[1].length, forces[1].largest_component, forces[1].largest_force};
  return norms.at(static_cast<std::size_t>(rules_.norm));
}

bool Convergence::observe() {
  const bool has_steps_left = simulation_.clock.step < simulation_.clock.last;
  const Descent descent = simulation_.engine().last_descent();
  evaluations += descent.evaluations;
  energies = {energies[0], energies[2], measure_energy()};
  forces[1] = measure_forces();
  const std::string before = reason;
  if (evaluations >= rules_.most_evaluations && has_steps_left) reason = "max force evaluations";
  if (descent.has_stalled) reason = "linesearch alpha is zero";
  if (residual_force() <= rules_.force_tolerance) reason = "force tolerance";
  if (descent.has_searched || evaluations >= compared_at_ + kEvaluationsToCompare) {
    const double now = energies[2], earlier = std::exchange(compared_energy_, now);
    if (std::abs(now - earlier) <
        rules_.energy_tolerance * (std::abs(now) + std::abs(earlier) + 1e-8) / 2)
      reason = "energy tolerance";
    compared_at_ = evaluations;
  }
  // Every output writes at the end, even if that is the last step allowed. LAMMPS leaves it out
  // there, but a script may get that far here where LAMMPS would have ended early.
  if (reason != before || !has_steps_left) simulation_.end_run();
  next = simulation_.clock.step + 1;
  return true;
}

void Convergence::state(Archive& archive) {
  archive_items(archive, next, rules_, reason, energies, forces, evaluations, first_cell_.diagonal,
                compared_energy_, compared_at_);
  if (simulation_.system().box.may_tilt) archive.value("tilts", first_cell_.upper);
}

}  // namespace loup
