#include "lammps/run/method_draft.hpp"

#include "observables/reductions.hpp"
#include "potentials/pair_reduction.hpp"

namespace loup::lammps {
namespace {

/// The atoms that no fix integrates.
Group unmoved(Session& session, const MethodDraft& draft) {
  std::vector<const Group*> groups;
  for (const Fix* fix : draft.movers) groups.push_back(&session.group(fix->group));
  return {session.world.size(), [&](std::size_t p) {
            const Fix* mover = nullptr;
            for (std::size_t n = 0; n < groups.size(); ++n) {
              if (!groups[n]->contains(p)) continue;
              if (mover != nullptr)
                fail("fixes {} and {} both move atom {}", mover->id, draft.movers[n]->id,
                     session.world.topology().id[p]);
              mover = draft.movers[n];
            }
            return mover == nullptr;
          }};
}

/// The engine's thermostats do not see frozen atoms, which is right only if those are at rest.
void require_rest(Session& session, const Method& method) {
  for (const ThermostatPointer& thermostat : method.thermostats) {
    const Thermostat::Coupling& coupling = thermostat->coupling;
    const Group frozen(session.world.size(), [&](std::size_t p) {
      return method.frozen->contains(p) &&
             (coupling.group.contains(p) || coupling.measured->contains(p));
    });
    if (frozen.count(session.world.size()) == 0) continue;
    if (coupling.streaming.kind == Streaming::Kind::kBox)
      fail("a thermostat on temp/deform needs a fix that moves all of its atoms");
    const auto moving = first_id_where(
        session.world.particles(), frozen.following(coupling.group.region()),
        [](const Block& block, std::size_t k) { return norm(block.velocity[k]) > 0; });
    if (!moving) continue;
    fail(
        "atom {} has a velocity and a thermostat, but no fix moves it; set its velocity to 0, or "
        "leave it out of the thermostat's group and temperature",
        *moving);
  }
}

void drive_with_flow(Session& session, MethodDraft& draft) {
  const std::vector<const Fix*>& fixes = draft.sllod_fixes;
  std::optional<BoxUpdate>& update = draft.method.box_update;
  if (!update || update->first_flow.velocities != Flow::Velocities::kAbsolute)
    fail("fix {} needs a fix deform with remap v", fixes[0]->id);
  update->driven = Group(session.world.size(), [&](std::size_t p) {
    return std::ranges::any_of(
        fixes, [&](const Fix* fix) { return session.group(fix->group).contains(p); });
  });
}

PairModel changing_pair(Session& session, const MethodDraft& draft) {
  if (session.force_field.pair.style == "none") fail("fix adapt needs a pair_style");
  const auto potential_at = [&session, changes = draft.pair_changes,
                             listed = ListedTypes(session)](const Tick* tick) {
    PairSettings pair = session.force_field.pair;
    for (const auto& change : changes) change(pair, tick);
    PairPotential potential = pair.potential(session.types()).value();
    listed.restrict(potential);
    return potential;
  };
  const std::array samples{potential_at(nullptr),
                           session.force_field.pair.potential(session.types()).value()};
  PairModel model = reduce_changing(
      samples, std::make_shared<const PairChange>(
                   PairChange{[potential_at](const Tick& tick) { return potential_at(&tick); }}));
  complete_pair_model(session, model);
  return model;
}

}  // namespace

void MethodDraft::claim_box_part(int part, const Fix& fix) {
  if (const Fix* other = std::exchange(box_movers[part], &fix))
    fail("fixes {} and {} both change {}", other->id, fix.id, kShapeNames[part]);
}

Method make_method(Session& session, Task task, bool is_resumed) {
  MethodDraft draft{task, is_resumed, {.dt = session.clock.dt}};
  Method& method = draft.method;
  if (task == Task::kMinimize) {
    constexpr std::array kStyles{"fire", "fire", "cg", "sd", "lbfgs"};
    method.minimizer = {.max_move = session.minimizer.longest_move,
                        .style = kStyles.at(static_cast<std::size_t>(session.minimizer.style)),
                        .evaluations_per_step = session.minimizer.evaluations_per_iteration};
  }
  for (const auto& fix : session.fixes) fix->add_to(draft);
  if (!draft.pair_changes.empty()) method.pair = changing_pair(session, draft);
  if (method.minimizer)
    return {.dt = method.dt, .minimizer = method.minimizer, .fields = method.fields};
  method.only_measures = task != Task::kMove;
  if (method.only_measures) return method;
  if (!method.solvents.empty() &&
      (method.solvents.size() < draft.movers.size() || !method.thermostats.empty() ||
       !method.momentum_removals.empty() || !method.recentrings.empty() || method.has_paths()))
    fail(
        "fix brownian cannot be combined with a fix that moves atoms in another way, or that "
        "changes their velocities");
  if (!draft.sllod_fixes.empty()) drive_with_flow(session, draft);
  if (method.recentres_across_mirror())
    fail("fix recenter would shift atoms behind a wall/reflect; make that axis NULL");
  if (draft.barostat != nullptr && draft.movers.size() > 1)
    fail("fix {} must be the only one that moves atoms", draft.barostat->id);
  if (!draft.limiters.empty() && draft.limiters.size() < draft.movers.size())
    fail("with fix nve/limit, all atoms that move must have the limit");
  if (const Group still = unmoved(session, draft); still.count(session.world.size()) > 0) {
    method.frozen = still;
    require_rest(session, method);
  }
  return method;
}

}  // namespace loup::lammps
