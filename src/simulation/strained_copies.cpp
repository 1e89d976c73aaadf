#include "simulation/strained_copies.hpp"

#include <memory>

#include "core/interruption.hpp"
#include "particles/slices.hpp"

namespace loup {
namespace {

/// Of a particle's usual force. Rounding leaves about a hundredth of it in a large box.
constexpr double kTightTolerance = 1e-10;
constexpr std::int64_t kMostRelaxingSteps = 100'000;

std::vector<Vec3> positions_in(const Domain& domain) {
  return slice_of_values<Vec3>(
      domain, [&](const Block& block, std::size_t k) { return domain.wrapped(block, k).position; });
}

class StrainedCopies {
 public:
  explicit StrainedCopies(Engine& engine)
      : original_(engine),
        physics_(engine.physics()),
        method_{.dt = engine.method().dt,
                .pair = engine.method().pair,
                .frozen = engine.method().frozen},
        system_{engine.domain().topology(), engine.domain().box(), positions_in(engine.domain())} {
    const PairForces* pairs = engine.pair_forces();
    const PairParameters scale =
        pairs != nullptr ? pairs->model().smallest() : PairParameters{1, 1};
    method_.minimizer = {
        kTightTolerance * scale.epsilon / scale.sigma, scale.sigma / 10, {}, "lbfgs"};
    physics_.double_precision = true;
    physics_.recorded_forces = {};

    relax();
    rest_box_ = system_.box;
    rest_positions_ = system_.position;
  }

  StrainedPressures strain(const Triangular& growth) {
    system_.box = rest_box_;
    const AffineMap map = system_.box.stretch(rest_box_.origin, growth);
    std::ranges::transform(rest_positions_, system_.position.begin(), map);
    return relax();
  }

 private:
  StrainedPressures relax() {
    StateRegistry registry;
    Engine copy(system_, physics_, method_, original_.target(), original_.domain().team(),
                registry);
    Tick tick = original_.tick();
    tick.measure = false;
    copy.set_tick(tick);
    copy.start();

    StrainedPressures found{.affine = copy.thermo().pressure_tensor};
    for (std::int64_t step = 0; step < kMostRelaxingSteps && !copy.has_converged(); ++step) {
      if (step % 16 == 0) run_long_loop([] { check_interruption(); });
      copy.step(tick);
    }
    copy.measure();
    found.relaxed = copy.thermo().pressure_tensor;
    found.has_converged = copy.has_converged();
    system_.position = positions_in(copy.domain());
    return found;
  }

  Engine& original_;
  Physics physics_;
  Method method_;
  System system_;
  Box rest_box_;
  std::vector<Vec3> rest_positions_;
};

}  // namespace

StrainResponse make_strain_response(Engine& engine) {
  return [copies = std::make_shared<StrainedCopies>(engine)](const Triangular& growth) {
    return copies->strain(growth);
  };
}

}  // namespace loup
