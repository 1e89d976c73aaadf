#include <cmath>

#include "dynamics/integrators/integrator.hpp"
#include "dynamics/thermostats/noise.hpp"

namespace loup {
namespace {

/// Overdamped motion by the method of Euler and Maruyama:
///
///   position += dt * force / gamma + sqrt(2 kT dt / gamma) * (normal numbers)
class Brownian final : public Integrator {
 public:
  using Integrator::Integrator;

  void configure() override {
    for (const Solvent& solvent : method.solvents) Members::carry(solvent.group, domain);
  }

  void step(const Tick& tick) override {
    std::vector<Bath> now;
    const BathContext& context = baths.context();
    for (const Solvent& solvent : method.solvents) {
      const auto noise = [&](Purpose purpose) {
        return Noise(Random(context.seed, purpose, solvent.stream), tick.count, forces.target());
      };
      now.push_back({solvent, context.units.boltzmann * solvent.temperature.at(tick),
                     noise(Purpose::kBrownianMoves), noise(Purpose::kBrownianVelocities)});
    }
    deformer.strain();
    motion.move([&](Block& block, int thread) {
      const std::span<const Vec3> on = forces.on(block, thread);
      for (const Bath& bath : now) diffuse(bath, block, on);
      const Mobility& mobility = motion.mobility();
      for (std::size_t k = 0; !mobility.all_free() && k < block.size(); ++k) {
        if (!mobility.is_free(block, k) && mobility.moves(block, k))
          block.position[k] += method.dt * block.velocity[k];
      }
      for (const Wall& wall : motion.mirrors()) motion.reflect(block, wall);
    });
    update_forces(tick.measure, 0);
    if (method.box_update) deformer.end_step(tick);
  }

 private:
  /// A solvent at one step.
  struct Bath {
    const Solvent& solvent;
    double thermal_energy;
    Noise moves, velocities;
  };

  void diffuse(const Bath& bath, Block& block, std::span<const Vec3> on) const {
    const Solvent& solvent = bath.solvent;
    const Mobility& mobility = motion.mobility();
    const Members members(solvent.group, domain, block);
    const double dt = method.dt, unit = baths.context().units.kinetic;
    const double third = domain.box().dimension == 3 ? 1 : 0;
    const double root_energy = std::sqrt(bath.thermal_energy);
    Noise::Batch batch;
    const auto normal = [&](std::size_t n) {
      return Vec3(batch.normal[0][n], batch.normal[1][n], third * batch.normal[2][n]);
    };
    for (std::size_t first = 0; first < block.size(); first += Noise::Batch::kRoom) {
      batch.size = std::min(Noise::Batch::kRoom, block.size() - first);
      domain.topology().id.look_up({block.index.data() + first, batch.size}, batch.id.data());
      const auto for_each_member = [&](const auto& visit) {
        for (std::size_t n = 0, k = first; n < batch.size; ++n, ++k) {
          if (mobility.is_free(block, k) && members.contains(k)) visit(n, k);
        }
      };
      bath.moves.draw(batch);
      for_each_member([&](std::size_t n, std::size_t k) {
        const double drift = dt / (unit * solvent.gamma[block.type[k]]);
        const Vec3 move = drift * on[k] + root_energy * std::sqrt(2 * drift) * normal(n);
        block.position[k] += move;
        block.velocity[k] = 1 / dt * move;
      });
      if (!solvent.draws_velocities) continue;
      bath.velocities.draw(batch);
      for_each_member([&](std::size_t n, std::size_t k) {
        block.velocity[k] = root_energy * mobility.inverse_root_mass(block.type[k]) * normal(n);
      });
    }
  }
};

}  // namespace

std::unique_ptr<Integrator> make_brownian(const Mechanics& mechanics) {
  return std::make_unique<Brownian>(mechanics);
}

}  // namespace loup
