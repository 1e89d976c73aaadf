#include "simulation/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/blow_up.hpp"
#include "forces/closest_pair.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

std::unique_ptr<Neighbors> make_neighbors(const Physics& physics, Domain& domain,
                                          const SimdTarget& target, StateRegistry& registry) {
  if (!physics.has_pair_forces()) return nullptr;
  return std::make_unique<Neighbors>(
      domain, search_kernels(target, physics.double_precision), physics.pair->largest().cutoff,
      physics.pair->smallest().sigma, physics.neighbors,
      Exclusions(physics.excluded, domain.topology().size()), registry);
}

}  // namespace

Engine::Engine(System system, Physics physics, const SimdTarget& target, Team& team)
    : physics_(std::move(physics)),
      domain_(std::move(system), team, registry_),
      neighbors_(make_neighbors(physics_, domain_, target, registry_)),
      forces_(domain_, neighbors_ ? PairForces::make(*physics_.pair, domain_, neighbors_->range(),
                                                     target, physics_.double_precision)
                                  : nullptr),
      motion_(domain_, forces_, neighbors_.get(), physics_.units) {}

void Engine::step(double dt, bool measure) {
  last_dt_ = dt;
  motion_.kick(dt / 2);
  motion_.drift(dt);
  update_lists();
  forces_.compute(measure);
  motion_.kick(dt / 2);
  if (neighbors_)
    account(Phase::kForces);  // without pairs, the clock would cost as much as the step
}

void Engine::update_lists() {
  if (!neighbors_) return;
  account(Phase::kIntegrate);
  const double movement = neighbors_->take_movement();
  if (!neighbors_->is_stale(movement)) return;
  // A blow-up always makes the lists stale, so ordinary steps need no check.
  if (movement > neighbors_->range().skin / 2 + physics_.pair->smallest().sigma / 2) check_forces();
  rebuild();
}

void Engine::rebuild() {
  neighbors_->sort();
  account(Phase::kSort);
  neighbors_->search();
  account(Phase::kSearch);
  ++profile_.builds;
}

void Engine::check_forces() {
  if (!neighbors_ || last_dt_ == 0) return;
  check_for_blow_up(domain_, forces_, motion_, last_dt_, physics_.pair->smallest().sigma);
}

void Engine::start() {
  if (neighbors_) rebuild();
  forces_.compute(true);
  if (!neighbors_ || forces_.pair()->least_distance() > 0.501 * physics_.pair->largest().sigma)
    return;
  const ClosestPair closest = closest_pair(domain_, *physics_.pair, neighbors_->cluster_size());
  if (closest.distance >= closest.sigma / 2) return;
  if (closest.ids[0] == closest.ids[1]) {
    throw InputError(
        fmt::format("particle {} starts {:.6g} from its own periodic image, closer than half its "
                    "sigma of {:g}; make the box longer, or open that axis",
                    closest.ids[0], closest.distance, closest.sigma));
  }
  throw InputError(fmt::format(
      "particles {} and {} start {:.6g} apart, closer than half their sigma of {:g}, and would "
      "blow "
      "up; move them apart, lower the density, or check that the box, the positions and sigma are "
      "in the same units",
      closest.ids[0], closest.ids[1], closest.distance, closest.sigma));
}

Thermo Engine::thermo() {
  motion_.settle();
  check_forces();
  const Thermo thermo = measure_thermo(domain_, forces_.sums(), physics_.units);
  const std::vector<double> values = thermo.values();
  if (!std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); })) {
    throw RunError("the energy is too large for a number; check the velocities and the masses");
  }
  return thermo;
}

}  // namespace loup
