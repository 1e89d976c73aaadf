#pragma once

#include <string>
#include <utility>
#include <vector>

#include "deck/deck.hpp"
#include "simulation/engine.hpp"

namespace loup::test {

/// The melt with `cells` fcc cells a side.
inline Plan melt(int cells, std::vector<std::string> overrides = {}) {
  const std::string side = std::to_string(cells);
  overrides.insert(overrides.begin(), "system.cells=[" + side + "," + side + "," + side + "]");
  return load_deck(LOUP_SOURCE_DIR "/inputs/melt.toml", overrides);
}

struct Snapshot {
  std::vector<Vec3> position, velocity, force;
  std::vector<Image> image;

  bool operator==(const Snapshot&) const = default;
};

/// A started engine with its own threads.
struct Rig {
  explicit Rig(Plan plan, const SimdTarget& target = find_simd_target("auto"), int threads = 1)
      : system(std::move(plan.system)),
        team(threads),
        engine(system, plan.physics,
               plan.schedule.stages().empty() ? Method() : plan.schedule.stages()[0].method, target,
               team, registry) {
    engine.start(plan.temperature);
  }

  /// The last step measures.
  void run(int steps, double dt = 0.005) {
    Method method = engine.method();
    method.dt = dt;
    team.lead([&] {
      engine.begin(method);
      for (int step = 1; step <= steps; ++step) {
        ++step_count;
        time += dt;
        engine.step({step_count, step_count, 0, step == steps, time});
      }
    });
  }

  Snapshot snapshot() {
    const std::size_t count = engine.domain().topology().size();
    Snapshot all{std::vector<Vec3>(count), std::vector<Vec3>(count), std::vector<Vec3>(count),
                 std::vector<Image>(count)};
    const Domain& domain = engine.settled();
    domain.for_each_block([&](const Block& block, int thread) {
      const std::span<const Vec3> forces = engine.forces_on(block, thread);
      for (std::size_t k = 0; k < block.size(); ++k) {
        const Particle particle = domain.wrapped(block, k);
        all.position[particle.index] = particle.position;
        all.velocity[particle.index] = particle.velocity;
        all.image[particle.index] = particle.image;
        all.force[particle.index] = forces[k];
      }
    });
    return all;
  }

  std::int64_t step_count = 0;
  double time = 0;
  System system;
  Team team;
  StateRegistry registry;
  Engine engine;
};

}  // namespace loup::test
