#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "simulation/simulation.hpp"

namespace loup {

/// The sizes of the forces on all particles.
struct ForceNorms {
  double length = 0;             // of them all as one vector
  double largest_component = 0;  // of any force
  double largest_force = 0;
};

/// Collective.
ForceNorms force_norms(Engine& engine);

/// Ends a minimisation by rules on the energy, the forces and the effort, as LAMMPS has them.
class Convergence final : public Observer {
 public:
  enum class Norm : std::int64_t { kLength, kLargestComponent, kLargestForce };

  struct Rules {
    double energy_tolerance = 0;  // of the relative change
    double force_tolerance = 0;
    std::int64_t most_evaluations = 0;
    double energy_unit = 1;     // in which the energies are compared and reported
    Norm norm = Norm::kLength;  // that is held against the force tolerance
  };

  /// The energy is compared after each search along a line. FIRE hardly changes it just after it
  /// has halted, so there it is compared over this many evaluations of the forces.
  static constexpr std::int64_t kEvaluationsToCompare = 10;

  /// `energy` gives the potential energy.
  Convergence(Simulation& simulation, const Rules& rules, std::function<double()> energy)
      : simulation_(simulation), rules_(rules), energy_(std::move(energy)) {}

  /// Takes the first energy and forces. The simulation must have the minimiser by then.
  void begin_run();
  bool observe() override;
  [[nodiscard]] bool needs_energy() const override { return true; }
  void state(Archive& archive);

  [[nodiscard]] const Rules& rules() const { return rules_; }
  /// The last forces, in the norm that is compared with the tolerance; 0 before begin_run().
  [[nodiscard]] double residual_force() const;

  std::string reason = "max iterations";  // for which it has ended
  std::array<double, 3> energies{};       // the first, the last but one, and the last
  std::array<ForceNorms, 2> forces{};     // the first and the last
  std::int64_t evaluations = 0;

 private:
  // These two include the work of a box that relaxes, and the forces on it.
  double measure_energy();
  ForceNorms measure_forces();

  Simulation& simulation_;
  Rules rules_;
  std::function<double()> energy_;
  Triangular first_cell_;
  double compared_energy_ = 0;
  std::int64_t compared_at_ = 0;  // in evaluations
};

}  // namespace loup
