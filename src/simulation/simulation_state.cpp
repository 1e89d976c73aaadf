// Where a Simulation keeps its particles: in a System, or in the blocks of an Engine.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/machine.hpp"
#include "parallel/threads.hpp"
#include "particles/slices.hpp"
#include "simulation/simulation.hpp"

namespace loup {

Simulation::Simulation(const RunOptions& options, Watchdog& watchdog)
    : options_(options),
      watchdog_(watchdog),
      target_(find_simd_target(ranks::from_first(find_simd_target(options.simd).name))),
      team_(std::make_unique<Team>(1)) {}

Simulation::~Simulation() = default;

void Simulation::set_system(System system) {
  engine_.reset();
  system_ = std::move(system);
  has_new_velocities_ = false;
  forget_snapshot();
}

const Topology& Simulation::topology() const {
  return engine_ && !keeps_snapshot_ ? engine_->domain().topology() : system_.topology;
}

const Box& Simulation::box() {
  if (std::exchange(is_box_current_, true)) return system_.box;
  system_.box = engine_->domain().box();
  if (boundary.follows_particles()) boundary.fit(system_.box, engine_->domain().extent());
  return system_.box;
}

const System& Simulation::snapshot() {
  if (!std::exchange(keeps_snapshot_, true) && engine_) {
    system_.topology = engine_->domain().topology();
    system_.is_sliced = is_snapshot_current_ = false;
  }
  if (std::exchange(is_snapshot_current_, true)) return system_;
  const Domain& domain = engine_->settled();
  const auto fetch = [&](auto& all, auto column) {
    to_slice(domain, all, [&](const Block& block, int, const auto& put) {
      for (std::size_t k = 0; k < block.size(); ++k) put(k, (block.*column)[k]);
    });
    all = ranks::gather(std::move(all));
  };
  fetch(system_.position, &Block::position);
  fetch(system_.velocity, &Block::velocity);
  fetch(system_.image, &Block::image);
  team_->for_each_piece(size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t p = begin; p < end; ++p)
      domain.wrap(static_cast<std::int64_t>(p), system_.position[p], system_.image[p]);
  });
  box();
  return system_;
}

System& Simulation::edit() {
  snapshot();
  engine_.reset();
  has_new_velocities_ = false;
  return system_;
}

System& Simulation::edit_velocities() {
  snapshot();
  has_new_velocities_ = engine_ != nullptr;
  return system_;
}

void Simulation::send_velocities() {
  if (!std::exchange(has_new_velocities_, false)) return;
  engine_->motion().update([&](Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k)
      block.velocity[k] = system_.velocity[block.index[k]];
  });
}

void Simulation::edit_blocks(bool moves_particles, const std::function<void(Block&)>& change) {
  engine().motion().update([&](Block& block, int) { change(block); });
  forget_snapshot();
  saved_count_ = -1;
  engine_->accept_edit(moves_particles);
}

void Simulation::fit_box() {
  if (size() == 0 || !boundary.follows_particles()) return;
  Extent extent;
  for (const Vec3& position : snapshot().position) extent += {position, position};
  boundary.fit(system_.box, extent);
}

std::size_t Simulation::count_lost() {
  if (!boundary.has('f')) return 0;
  const Box& fitted = box();
  return engine_->domain().sum_blocks<std::size_t>([&](const Block& block, int) {
    return std::ranges::count_if(
        block.position, [&](const Vec3& position) { return boundary.has_lost(fitted, position); });
  });
}

int useful_threads(std::size_t particles, const Physics& physics, int available) {
  const std::size_t least_share = physics.has_pair_forces() ? 100 : 8192;
  return static_cast<int>(
      std::clamp<std::size_t>(particles / ranks::count() / least_share, 1, available));
}

void Simulation::make_engine(Physics physics, const Method& method) {
  System system = keeps_snapshot_ ? system_ : std::exchange(system_, {.box = system_.box});
  // The threads of a run that is under way are waiting for its loops, so their number must stay.
  if (!is_running_) {
    const int wanted = wanted_threads(options_.threads);
    const int threads = useful_threads(
        system.size(), physics, options_.oversubscribe ? wanted : std::min(wanted, usable_cores()));
    if (threads != team_->size()) team_ = std::make_unique<Team>(threads);
  }
  watchdog_.expect_particles(system.size());
  team_->lead([&] {
    engine_ = std::make_unique<Engine>(std::move(system), std::move(physics), method, target_,
                                       *team_, registry_);
  });
}

void Simulation::start(Physics physics, const Method& method, std::optional<double> temperature) {
  make_engine(std::move(physics), method);
  engine_->set_tick(clock.tick(step_count));
  team_->lead([&] { engine_->start(temperature); });
  if (!keeps_snapshot_) forget_snapshot();
}

void Simulation::set_method(const Method& method, bool reverse) {
  engine().set_tick(clock.tick(step_count));
  team_->lead([&] { engine_->begin(method, reverse); });
  if (reverse) forget_snapshot();
  watchdog_.expect_other_steps();
}

Engine& Simulation::engine() {
  send_velocities();
  return *engine_;
}

Thermo Simulation::thermo() {
  engine().measure();
  return engine_->thermo();
}

}  // namespace loup
