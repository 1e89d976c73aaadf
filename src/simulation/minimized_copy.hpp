#pragma once

#include <cstdint>
#include <optional>

#include "observables/analysis.hpp"
#include "simulation/engine.hpp"

namespace loup {

/// A copy of an engine's particles, at rest and in double precision, that can be taken to a minimum
/// of the energy without disturbing the run. All functions are collective.
class MinimizedCopy {
 public:
  /// The copy has the pair potential, the frozen particles and the fields of the engine's method,
  /// apart from any drag. The engine must outlive it.
  MinimizedCopy(const Engine& original, const Quench& quench);

  /// Where start() finds the particles, and where minimize() leaves them.
  System& system() { return system_; }

  /// Makes the copy's own engine, and computes the first forces.
  Engine& start();
  /// Follows start(). Returns whether it has converged. It checks for interruption.
  bool minimize();

 private:
  void take_positions(const Domain& domain);

  const Engine& original_;
  Physics physics_;
  Method method_;
  std::int64_t most_steps_;
  System system_;
  StateRegistry registry_;
  std::optional<Engine> copy_;
};

/// The minimum that the engine's particles would fall into.
InherentStructure find_inherent_structure(const Engine& engine, const Quench& quench);

}  // namespace loup
