#include "lammps/run/method_draft.hpp"

#include <algorithm>

namespace loup::lammps {
namespace {

/// The atoms that no fix integrates.
Group unmoved(Session& session, const MethodDraft& draft) {
  if (draft.movers.size() == 1 && session.group(draft.movers[0]->group).is_all()) {
    return {session.world.size(), [](std::size_t) { return false; }};
  }
  std::vector<const Fix*> mover_of(session.world.size());
  for (const Fix* fix : draft.movers) {
    const Group& group = session.group(fix->group);
    for (std::size_t p = 0; p < mover_of.size(); ++p) {
      if (!group.contains(p)) continue;
      if (mover_of[p] != nullptr)
        fail("fixes {} and {} both move atom {}", mover_of[p]->id, fix->id,
             session.world.topology().id[p]);
      mover_of[p] = fix;
    }
  }
  return {mover_of.size(), [&](std::size_t p) { return mover_of[p] == nullptr; }};
}

/// The engine's thermostats do not see frozen atoms, which is right only if those are at rest.
void require_rest(Session& session, const Method& method) {
  const System& atoms = session.world.now();
  for (const ThermostatPointer& thermostat : method.thermostats) {
    const Thermostat::Coupling& coupling = thermostat->coupling;
    for (std::size_t p = 0; p < atoms.size(); ++p) {
      const bool counts = coupling.group.contains(p) || coupling.measured->contains(p);
      if (!counts || !method.frozen->contains(p) || norm(atoms.velocity[p]) == 0) continue;
      fail(
          "atom {} has a velocity and a thermostat, but no fix moves it; set its velocity to 0, or "
          "leave it out of the thermostat's group and temperature",
          atoms.topology.id[p]);
    }
  }
}

}  // namespace

Method make_method(Session& session, Task task, bool is_resumed) {
  MethodDraft draft{task, is_resumed, {.dt = session.clock.dt}};
  Method& method = draft.method;
  if (task == Task::kMinimize) {
    method.minimizer = {.max_move = session.minimizer.longest_move,
                        .evaluations_per_step = session.minimizer.evaluations_per_iteration};
  }
  for (const auto& fix : session.fixes) fix->add_to(draft);
  if (method.minimizer)
    return {.dt = method.dt, .minimizer = method.minimizer, .fields = method.fields};
  method.only_measures = task != Task::kMove;
  if (method.only_measures) return method;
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
