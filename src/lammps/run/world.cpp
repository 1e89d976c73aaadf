#include "lammps/run/world.hpp"

#include <algorithm>
#include <cmath>

#include "core/machine.hpp"
#include "lammps/run/recipe.hpp"
#include "neighbors/slices.hpp"
#include "parallel/threads.hpp"
#include "simulation/engine.hpp"
#include "simulation/watchdog.hpp"

namespace loup::lammps {
namespace {

constexpr double kMargin = 1e-4;  // of a shrink-wrapped face, as a share of the box's first length

bool shrinks(char face) { return face == 's' || face == 'm'; }

void check_pairs(const PairModel& model, const Box& box) {
  const PairParameters largest = model.largest(), smallest = model.smallest();
  if (largest.interacts() &&
      (smallest.sigma < 1e-12 || largest.sigma > std::min(1e12, 100 * smallest.sigma) ||
       largest.cutoff > 1e8 * smallest.sigma)) {
    fail(
        "sigma runs from {:g} to {:g}, but must stay within a factor of 100 and between 1e-12 and "
        "1e12, and above 1e-8 of the cutoff",
        smallest.sigma, largest.sigma);
  }
  if (model.tail && box.periodic != kAllAxes)
    fail("pair_modify tail needs three periodic dimensions");
}

}  // namespace

World::World(Session& session) : session_(session), team_(std::make_unique<Team>(1)) {}
World::~World() = default;

void World::require_box() const {
  if (!has_box())
    fail("there is no box yet; create_box, read_data or read_restart must come first");
}

void World::require_no_box() const {
  if (has_box()) fail("this must come before the box is made");
}

void World::create(System system) {
  require_no_box();
  if (system.topology.bond_types > 0 && !session_.has_molecules())
    fail("bonds need atom_style bond, molecular or full");
  system.box.dimension = dimension();
  system_ = std::move(system);
  set_box(system_.box, "Created");
}

void World::set_box(Box box, std::string_view verb) {
  if (box.dimension == 2 && boundary.faces[2][0] != 'p')
    fail("in two dimensions the z boundary must be p");
  const Vec3 high = upper_corner(box);
  if (!is_finite(high) || std::ranges::min(box.edges) < 1e-12 ||
      std::ranges::max(box.edges) > 1e12) {
    fail("each edge of the box must be from 1e-12 to 1e12 long");
  }
  session_.shell.log.say(
      fmt::format("{} orthogonal box = ({:.8} {:.8} {:.8}) to ({:.8} {:.8} {:.8})", verb,
                  box.origin[0], box.origin[1], box.origin[2], high[0], high[1], high[2]));
  boundary.shrinking = {kMargin * box.edges, {box.origin, high}};
  for (int k = 0; k < 3; ++k) {
    box.periodic[k] = boundary.faces[k][0] == 'p' && k < box.dimension;
    const double below = boundary.faces[k][0] == 's' ? boundary.shrinking.margin[k] : 0;
    const double above = boundary.faces[k][1] == 's' ? boundary.shrinking.margin[k] : 0;
    box.origin[k] -= below;
    box.edges[k] += below + above;
  }
  edit().box = box;
  complete();
}

bool Boundary::follows_atoms() const {
  return std::ranges::any_of(faces,
                             [](const auto& face) { return shrinks(face[0]) || shrinks(face[1]); });
}

void Boundary::fit(Box& box, const Extent& atoms) const {
  const auto& [margin, limits] = shrinking;
  for (int k = 0; k < box.dimension; ++k) {
    const auto [lower, upper] = faces[k];
    if (!shrinks(lower) && !shrinks(upper)) continue;
    double low = shrinks(lower) ? atoms.low[k] - margin[k] : limits[0][k];
    double high = shrinks(upper) ? atoms.high[k] + margin[k] : limits[1][k];
    if (lower == 'm') low = std::min(low, limits[0][k]);
    if (upper == 'm') high = std::max(high, limits[1][k]);
    box.origin[k] = low;
    box.edges[k] = high - low;
  }
}

void World::fit_box() {
  require_box();
  if (size() == 0 || !boundary.follows_atoms()) return;
  Extent extent;
  for (const Vec3& position : now().position) extent += {position, position};
  boundary.fit(system_.box, extent);
}

bool World::box_changes() const {
  return boundary.follows_atoms() || std::ranges::any_of(session_.fixes, &Fix::changes_box);
}

const System& World::now() {
  require_box();
  if (std::exchange(is_current_, true)) return system_;
  const Domain& domain = engine_->domain();
  engine_->motion().settle();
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
  system_.box = domain.box();
  fit_box();
  return system_;
}

const System& World::weighed() {
  const std::vector<ParticleType>& types = topology().types;
  const auto massless =
      std::ranges::find_if(types, [](const ParticleType& type) { return !type.mass; });
  if (massless != types.end()) fail("type {} has no mass", massless - types.begin() + 1);
  return now();
}

System& World::edit() {
  require_box();
  drop_engine();
  return system_;
}

System& World::edit_velocities() {
  now();
  ++session_.version;
  if (!session_.is_running) ++edits_;
  has_new_velocities_ = engine_ != nullptr;
  return system_;
}

void World::send_velocities() {
  if (!std::exchange(has_new_velocities_, false)) return;
  engine_->motion().update([&](Block& block, int) {
    for (std::size_t k = 0; k < block.size(); ++k)
      block.velocity[k] = system_.velocity[block.index[k]];
  });
}

void World::complete() {
  system_.velocity.resize(size());
  system_.image.resize(size());
  for (std::size_t p = 0; p < size(); ++p) {
    const std::int64_t id = topology().id[p];
    if (dimension() == 2 && (system_.position[p][2] != 0 || system_.velocity[p][2] != 0))
      fail("atom {}: in two dimensions z and vz must be 0", id);
    for (int k = 0; k < 3; ++k) system_.image[p][k] *= system_.box.periodic[k] ? 1 : 0;
    if (!system_.box.wrap(system_.position[p], system_.image[p]))
      fail("atom {} is too far from the box", id);
  }
}

void World::note_change() {
  ++session_.version;
  is_current_ = engine_ == nullptr;
  forces_.clear();
  shares_.clear();
}

void World::drop_engine() {
  if (engine_) now();
  engine_.reset();
  ++edits_;
  has_new_velocities_ = false;
  note_change();
}

void World::make_engine(const Method& method, bool double_precision) {
  const ScriptOptions& options = session_.shell.options;
  Plan plan;
  plan.system = weighed();
  Physics& physics = plan.physics;
  physics = {.units = session_.units,
             .double_precision = double_precision,
             .pair = pair_model(session_),
             .excluded = special_bonds_rule(session_),
             .bonds = bond_coeffs(session_)};
  if (physics.pair) {
    apply_exclusions(session_, *physics.pair);
    check_pairs(*physics.pair, system_.box);
    physics.neighbors = default_neighbor_settings(plan.system, physics.pair->largest().cutoff,
                                                  physics.pair->smallest().sigma);
  }
  require_memory(estimate_memory(plan), fmt::format("{} atoms with this cutoff", size()));
  if (!session_.is_running) {
    const int wanted = wanted_threads(options.run.threads);
    const int threads =
        useful_threads(plan, options.run.oversubscribe ? wanted : std::min(wanted, usable_cores()));
    if (threads != team_->size()) team_ = std::make_unique<Team>(threads);
  }
  engine_ = std::make_unique<Engine>(std::move(plan.system), std::move(physics), method,
                                     find_simd_target(options.run.simd), *team_);
  session_.shell.watchdog->expect_particles(size());
  engine_->start();
}

Engine& World::begin(Task task) {
  if (size() == 0) fail("there are no atoms");
  // Floats are too coarse for the tolerances that scripts give the minimiser.
  const bool needs_doubles = session_.shell.options.double_precision || task == Task::kMinimize;
  const bool takes_steps = task == Task::kMove || task == Task::kMinimize;
  if (engine_ && takes_steps && engine_->physics().double_precision != needs_doubles) drop_engine();
  if (!engine_) fit_box();
  const Method method = make_method(session_, task);
  if (engine_) {
    send_velocities();
    engine_->begin(method);
  } else {
    make_engine(method, needs_doubles);
  }
  ++session_.version;
  forces_.clear();  // the atoms are as they were, but other fixes may act on them
  for (const auto& fix : session_.fixes) fix->enter(*engine_);
  return *engine_;
}

void World::end() {
  for (const auto& fix : session_.fixes) fix->leave();
}

Engine& World::engine() {
  if (is_computing_forces)
    fail("a fix's variable may not depend on forces, energies or the pressure");
  require_box();
  if (!engine_) {
    begin(Task::kLook);
    end();
  }
  return *engine_;
}

Engine& World::measured_engine() {
  has_read_energy_ = true;
  engine().measure();
  return *engine_;
}

const std::vector<Vec3>& World::forces() {
  Engine& source = engine();
  if (forces_.empty()) {
    forces_.resize(size());
    source.for_each_particle(
        [&](const Particle& particle, const Vec3& force) { forces_[particle.index] = force; });
  }
  return forces_;
}

ForceNorms World::force_norms() {
  ForceNorms norms;
  for (const Vec3& force : forces()) {
    norms.length += dot(force, force);
    for (const double component : force)
      norms.largest = std::max(norms.largest, std::abs(component));
  }
  return {std::sqrt(norms.length), norms.largest};
}

Energies World::energies() {
  const ForceMeasures& measures = measured_engine().measures();
  return {measures.pair.sums.energy, measures.bonds.sums.energy, measures.pair.sums.virial,
          measures.bonds.sums.virial};
}

double World::tail_energy() {
  const auto& pair = engine().physics().pair;
  return pair && pair->tail
             ? tail_times_volume(*pair, engine_->domain()).energy / now().box.volume()
             : 0;
}

FieldSums World::sums_of(const std::shared_ptr<const Field>& field) {
  const Fields& fields = measured_engine().method().fields;
  const auto found = std::ranges::find(fields, field);
  return found == fields.end() ? FieldSums() : engine_->measures().fields[found - fields.begin()];
}

const std::vector<ParticleShare>& World::shares(bool of_pairs, bool of_bonds) {
  Engine& source = engine();
  std::vector<ParticleShare>& known = shares_[{of_pairs, of_bonds}];
  if (known.empty()) known = source.shares(of_pairs, of_bonds);
  return known;
}

std::int64_t World::builds() const { return engine_ ? engine_->profile().builds : 0; }

}  // namespace loup::lammps
