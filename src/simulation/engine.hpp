#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "core/state.hpp"
#include "core/stopwatch.hpp"
#include "core/units.hpp"
#include "dynamics/motion.hpp"
#include "forces/forces.hpp"
#include "neighbors/domain.hpp"
#include "neighbors/neighbors.hpp"
#include "observables/thermo.hpp"
#include "parallel/simd.hpp"
#include "parallel/team.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// All that decides the forces.
struct Physics {
  Units units = kUnitSystems[0];
  bool double_precision = false;
  std::optional<PairModel> pair;
  NeighborSettings neighbors;
  std::vector<std::array<std::int64_t, 2>> excluded;  // places in the topology

  [[nodiscard]] bool has_pair_forces() const { return pair && pair->largest().interacts(); }
};

enum class Phase { kForces, kSearch, kSort, kIntegrate, kOutput };
inline constexpr std::array<std::string_view, 5> kPhaseNames{"forces", "search", "sort",
                                                             "integrate", "output"};

/// Where the time has gone.
struct Profile {
  std::array<double, kPhaseNames.size()> seconds{};
  std::int64_t builds = 0;

  [[nodiscard]] double total() const {
    return std::accumulate(seconds.begin(), seconds.end(), 0.0);
  }
};

/// A system in motion. It knows nothing of stages, schedules or files.
class Engine {
 public:
  Engine(System system, Physics physics, const SimdTarget& target, Team& team);

  /// Builds the lists and the first forces. Throws InputError if particles overlap.
  void start();

  /// Takes the place of start() once registry() has been loaded from a checkpoint.
  void resume() { forces_.compute(true); }

  /// One step of velocity Verlet. Energy and virial are computed if `measure` is set.
  /// Throws RunError if the system has blown up.
  void step(double dt, bool measure);

  /// Throws RunError if the last step has left forces that will blow the system up.
  void check_forces();

  /// After a step that measured. Throws RunError rather than return what is not a number.
  Thermo thermo();

  /// Calls `visit(particle, force)` in parallel, with wrapped positions.
  template <class Visit>
  void for_each_particle(const Visit& visit) {
    motion_.settle();
    domain_.for_each_block([&](const Block& block, int thread) {
      const std::span<const Vec3> forces = forces_.on(block, thread);
      for (std::size_t k = 0; k < block.size(); ++k) {
        Particle particle = block.get(k);  // a copy: output must not change the state
        domain_.wrap(particle.index, particle.position, particle.image);
        visit(particle, forces[k]);
      }
    });
  }

  /// The parts to save in a checkpoint, brought up to date.
  StateRegistry& registry() {
    motion_.settle();
    return registry_;
  }

  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] const Physics& physics() const { return physics_; }
  [[nodiscard]] PairSums sums() const { return forces_.sums(); }
  [[nodiscard]] const Profile& profile() const { return profile_; }

  /// Books the time since the last call, or since reset_profile(), under `phase`.
  void account(Phase phase) { profile_.seconds[static_cast<int>(phase)] += watch_.lap(); }
  void reset_profile() {
    profile_ = {};
    watch_.lap();
  }

 private:
  void update_lists();
  void rebuild();

  Physics physics_;
  StateRegistry registry_;
  Domain domain_;
  std::unique_ptr<Neighbors> neighbors_;  // null without pair forces
  Forces forces_;
  Motion motion_;
  double last_dt_ = 0;
  Profile profile_;
  Stopwatch watch_;
};

}  // namespace loup
