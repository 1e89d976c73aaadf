#include "dynamics/minimizers/minimizer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace loup {
namespace {

constexpr std::array kMinimizerStyles{
    IntegratorStyle{"fire", make_fire},
};

}  // namespace

std::unique_ptr<Integrator> make_minimizer(std::string_view style, const Mechanics& mechanics) {
  return std::ranges::find(kMinimizerStyles, style, &IntegratorStyle::name)->make(mechanics);
}

void Minimizer::step(const Tick& tick) {
  const std::int64_t evaluations = settings_.evaluations_per_step;
  for (std::int64_t done = 0; done < evaluations; ++done) {
    Tick part = tick;
    part.count = tick.count * evaluations + done;
    has_converged_ = iterate(part);
    const bool is_last = has_converged_ || done + 1 == evaluations;
    update_forces((tick.measure && is_last) || has_converged_ || settings_.box, 0);
    if (has_converged_) return;
  }
}

double Minimizer::residual_force() const {
  const auto largest = domain.sum_blocks<Largest>([&](const Block& block, int thread) {
    const std::span<const Vec3> on = forces.on(block, thread);
    Largest part;
    motion.mobility().for_each_free(block, [&](std::size_t k) {
      const double size = norm(on[k]);
      part += {std::isfinite(size) ? size : kOverlapForce};
    });
    return part;
  });
  return std::max(largest.value, settings_.box ? norm(force_on(*settings_.box)) : 0);
}

double Minimizer::spacing() const {
  return std::pow(domain.box().volume() / particles(), 1.0 / domain.box().dimension);
}

Vec3 Minimizer::force_on(const BoxRelaxation& box) const {
  return box.forces(domain.box(), forces.measures().total().virial) *
         (1 / (particles() * spacing()));
}

}  // namespace loup
