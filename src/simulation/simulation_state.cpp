// Where a Simulation keeps its particles: in a System, or in the blocks of an Engine.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/machine.hpp"
#include "parallel/threads.hpp"
#include "particles/slices.hpp"
#include "simulation/simulation.hpp"
#include "system/slicing.hpp"

namespace loup {

Simulation::Simulation(const RunOptions& options, Watchdog& watchdog)
    : options_(options),
      watchdog_(watchdog),
      target_(find_simd_target(ranks::from_first(find_simd_target(options.simd).name))),
      team_(std::make_shared<Team>(1)) {}

Simulation::~Simulation() = default;

void Simulation::set_system(System system) {
  drop_resting_copy();
  engine_.reset();
  swap_record_.reset();
  system_ = std::move(system);
  note_motion();
}

const Box& Simulation::box() {
  if (std::exchange(is_box_current_, true)) return system_.box;
  system_.box = engine_->domain().box();
  if (boundary.follows_particles()) boundary.fit(system_.box, engine_->domain().extent());
  return system_.box;
}

const Domain& Simulation::particles() {
  if (!resting_ && !engine_) {
    choose_team({});
    resting_ = std::make_unique<RestingCopy>(system_, team_);
  }
  return resting_ ? resting_->domain : engine_->settled();
}

std::vector<Vec3> Simulation::force_rows() {
  const Domain& domain = engine_->domain();
  std::vector<Vec3> rows(domain.rows());
  domain.for_each_block([&](const Block& block, int thread) {
    std::ranges::copy(engine_->forces_on(block, thread), rows.data() + domain.first_row(block));
  });
  // The rows of a resting copy are in order of id.
  if (resting_) return rows_to_slice(domain, rows);
  return rows;
}

std::vector<ParticleShare> Simulation::share_rows(const Interactions& chosen) {
  const Domain& domain = engine_->domain();
  const SharesByBlock shares = engine_->shares_by_block(chosen);
  const auto share = [&](const Block& block, std::size_t k) { return shares[block.slot][k]; };
  return resting_ ? slice_of_values<ParticleShare>(domain, share)
                  : rows_of<ParticleShare>(domain, {}, share);
}

void Simulation::copy_from_engine() {
  const Domain& domain = engine_->settled();
  system_.position = position_slice(domain);
  system_.image = image_slice(domain);
  system_.velocity = slice_of_values<Vec3>(
      domain, [&](const Block& block, std::size_t k) { return domain.wrapped_velocity(block, k); });
  box();
}

void Simulation::free_system_arrays() {
  system_.position = std::vector<Vec3>();
  system_.velocity = std::vector<Vec3>();
  system_.image = std::vector<Image>();
}

System& Simulation::edit_held() {
  drop_resting_copy();
  if (engine_) copy_from_engine();
  engine_.reset();
  swap_record_.reset();
  return system_;
}

System& Simulation::edit() {
  make_whole(edit_held());
  return system_;
}

void Simulation::edit_velocities(const std::function<void(const Domain&)>& change) {
  const Domain& domain = particles();
  change(domain);
  if (engine_) engine_->motion().forget_kinetic();
  if (!resting_) return;
  std::vector<Vec3> slice = velocity_slice(domain);
  if (engine_) {
    from_slice(engine_->settled(), slice,
               [](Block& block, std::size_t k) -> Vec3& { return block.velocity[k]; });
  } else {
    system_.velocity = topology().is_sliced ? std::move(slice) : ranks::gather(std::move(slice));
  }
}

System Simulation::copy_system() {
  copy_from_engine();
  System copy = system_;
  free_system_arrays();
  return copy;
}

void Simulation::edit_in_place(const System& edited, Edited what) {
  drop_resting_copy();
  const std::size_t first = edited.held().begin;
  engine().motion().update([&](Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k) {
      const std::size_t p = block.index[k] - first;
      if (what == Edited::kVelocities) block.velocity[k] = edited.velocity[p];
      if (what == Edited::kKinds) block.type[k] = edited.topology.type[p];
      if (what != Edited::kPositions) continue;
      block.position[k] = edited.position[p];
      block.image[k] = edited.image[p];
    }
  });
  note_motion();
  saved_count_ = -1;
  team_->lead([&] {
    if (what == Edited::kPositions) engine_->set_box(edited.box);
    if (what == Edited::kKinds) {
      system_.topology.type = edited.topology.type;
      system_.topology.diameter = edited.topology.diameter;
      engine_->accept_new_kinds();
    }
    engine_->accept_edit(what != Edited::kVelocities);
  });
}

void Simulation::fit_box() {
  if (size() == 0 || !boundary.follows_particles()) return;
  if (engine_) return note_motion();
  Extent own, all;
  for (const Vec3& position : system_.position)
    own += {system_.box.upright(position), system_.box.upright(position)};
  for (const Extent& part : ranks::gather(std::vector{own})) all += part;
  boundary.fit(system_.box, all);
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

void Simulation::choose_team(const Physics& physics) {
  // The threads of a run that is under way are waiting for its loops, so their number must stay.
  if (is_running_) return;
  const int wanted = wanted_threads(options_.threads);
  const int threads = useful_threads(
      size(), physics, options_.oversubscribe ? wanted : std::min(wanted, usable_cores()));
  if (threads != team_->size()) team_ = std::make_shared<Team>(threads);
}

void Simulation::make_engine(Physics physics, const Method& method) {
  make_sliced(system_);
  choose_team(physics);
  watchdog_.expect_particles(size());
  swap_record_.reset();
  first_engine_part_ = registry_.size();
  swap_record_.emplace(registry_, system_.topology);
  team_->lead([&] {
    engine_ =
        std::make_unique<Engine>(system_, std::move(physics), method, target_, *team_, registry_);
  });
  free_system_arrays();
}

void Simulation::start(Physics physics, const Method& method, std::optional<double> temperature) {
  make_engine(std::move(physics), method);
  engine_->set_tick(clock.tick(step_count));
  // The fields' formulas must see the blocks that the forces are for.
  std::unique_ptr<RestingCopy> resting = std::move(resting_);
  team_->lead([&] { engine_->start(temperature); });
  resting_ = std::move(resting);
  note_motion();
}

void Simulation::set_method(const Method& method, bool reverse) {
  drop_resting_copy();
  engine().set_tick(clock.tick(step_count));
  team_->lead([&] { engine_->begin(method, reverse); });
  watchdog_.expect_other_steps();
}

Thermo Simulation::thermo() {
  engine().measure();
  Thermo thermo = engine_->thermo();
  if (engine_->method().makes_swaps()) thermo.swap_acceptance = swap_record_.value().acceptance;
  return thermo;
}

}  // namespace loup
