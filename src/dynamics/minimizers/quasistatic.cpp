#include "dynamics/minimizers/minimizer.hpp"

namespace loup {
namespace {

/// Athermal quasistatic deformation (Maloney and Lemaître 2006). Each step strains the box and the
/// particles a little, and then finds the nearest minimum. The minimiser starts afresh each time,
/// so there is nothing to save between steps.
class Quasistatic final : public Integrator {
 public:
  Quasistatic(const Mechanics& mechanics, const MinimizerSettings& settings)
      : Integrator(mechanics), minimizer_(find_minimizer_style(settings.style).make(mechanics)) {}

  void configure() override { minimizer_->configure(); }

  void step(const Tick& tick) override {
    deformer.strain();
    update_forces(false, 0);

    Tick inner = tick;
    inner.measure = false;
    minimizer_->interrupt();
    for (auto left = method.minimizer.value_or(MinimizerSettings()).most_steps; left > 0; --left) {
      minimizer_->step(inner);
      if (minimizer_->has_converged()) break;
    }
  }

  [[nodiscard]] double residual_force() const override { return minimizer_->residual_force(); }

 private:
  std::unique_ptr<Integrator> minimizer_;
};

}  // namespace

std::unique_ptr<Integrator> make_quasistatic(const Mechanics& mechanics,
                                             const MinimizerSettings& settings) {
  return std::make_unique<Quasistatic>(mechanics, settings);
}

}  // namespace loup
