#include "simulation/minimized_copy.hpp"

#include <cmath>

#include "core/interruption.hpp"
#include "particles/slices.hpp"

namespace loup {

MinimizedCopy::MinimizedCopy(const Engine& original, const Quench& quench)
    : original_(original),
      physics_(original.physics()),
      method_{.dt = original.method().dt,
              .pair = original.method().pair,
              .fields = original.method().fields,
              .frozen = original.method().frozen},
      most_steps_(quench.most_steps),
      system_{original.domain().topology(), original.domain().box()} {
  const PairForces* pairs = original.pair_forces();
  const PairParameters scale = pairs != nullptr ? pairs->model().smallest() : PairParameters{1, 1};
  method_.minimizer = {
      quench.tolerance * scale.epsilon / scale.sigma, scale.sigma / 10, {}, quench.style};
  std::erase_if(method_.fields, [](const FieldPointer& field) { return field->uses_velocity(); });
  physics_.double_precision = true;
  take_positions(original.domain());
}

void MinimizedCopy::take_positions(const Domain& domain) {
  system_.position = position_slice(domain);
  system_.image = image_slice(domain);
}

Engine& MinimizedCopy::start() {
  Engine& copy = copy_.emplace(system_, physics_, method_, original_.target(),
                               original_.domain().team(), registry_);
  Tick tick = original_.tick();
  tick.measure = false;
  copy.set_tick(tick);
  copy.start();
  return copy;
}

bool MinimizedCopy::minimize() {
  Engine& copy = copy_.value();
  const Tick tick = copy.tick();
  for (std::int64_t step = 0; step < most_steps_ && !copy.has_converged(); ++step) {
    if (step % 16 == 0) run_long_loop([] { check_interruption(); });
    copy.step(tick);
  }
  copy.measure();
  take_positions(copy.domain());
  return copy.has_converged();
}

InherentStructure find_inherent_structure(const Engine& engine, const Quench& quench) {
  MinimizedCopy copy(engine, quench);
  const System& system = copy.system();
  const auto unwrapped = [&](std::size_t k) {
    return system.box.unwrapped(system.position[k], system.image[k]);
  };
  std::vector<Vec3> before(system.position.size());
  for (std::size_t k = 0; k < before.size(); ++k) before[k] = unwrapped(k);

  Engine& minimized = copy.start();
  const bool has_converged = copy.minimize();
  const Thermo thermo = minimized.thermo();
  const auto moved2 = [&](std::size_t k) {
    const Vec3 move = unwrapped(k) - before[k];
    return dot(move, move);
  };
  double squares = 0;
  for (const double piece :
       ranks::gather(engine.domain().team().sums_of_pieces<double>(before.size(), moved2)))
    squares += piece;
  return {thermo.potential_energy, thermo.pressure,
          std::sqrt(squares / static_cast<double>(system.size())), has_converged};
}

}  // namespace loup
