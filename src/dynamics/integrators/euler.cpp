#include "dynamics/integrators/integrator.hpp"

namespace loup {
namespace {

/// Neither reversible nor symplectic: the baseline that fails.
class Euler final : public Integrator {
 public:
  using Integrator::Integrator;

  void step(const Tick& tick) override {
    constraints.aim_drift(method.dt);
    motion.drift(method.dt);
    motion.kick(method.dt);  // with the forces of the old positions
    motion.settle();
    update_forces(tick.measure, 0);
  }
};

}  // namespace

std::unique_ptr<Integrator> make_euler(const Mechanics& mechanics) {
  return std::make_unique<Euler>(mechanics);
}

}  // namespace loup
