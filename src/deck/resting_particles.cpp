#include "deck/resting_particles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dynamics/thermostats/thermostat.hpp"
#include "loup/error.hpp"

namespace loup::deck {

RestingParticles::RestingParticles(const System& system, const Physics& physics, bool has_movers)
    : system_(system),
      physics_(physics),
      has_movers_(has_movers),
      starts_at_rest_(!ranks::any(
          std::ranges::any_of(system.velocity, [](const Vec3& v) { return norm(v) > 0; }))),
      may_have_moved_(system.held().size(),
                      !physics.constraints.list.empty()),  // to fit their lengths
      may_have_speed_(system.held().size()) {}

void RestingParticles::check(const Section& table, const Stage& stage,
                             std::span<const Wall> walls) {
  const Method& method = stage.method;
  // The first stage is left out, because the engine checks the start state against that itself.
  if (!std::exchange(is_first_stage_, false) && stage.steps > 0) {
    for (const Wall& wall : walls) check_wall(table, wall);
  }
  if (stage.steps == 0) return;
  const Mobility mobility(system_.topology, physics_.units, physics_.pinned, method.frozen);
  for (const ThermostatPointer& thermostat : method.thermostats)
    check_thermostat(table, mobility, *thermostat);

  const bool moves_all = method.changes_box() || !method.recentrings.empty();
  for (std::size_t k = 0, p = system_.held().begin; k < may_have_moved_.size(); ++k, ++p) {
    const bool is_free = mobility.is_free(p);
    if (is_free || moves_all || (has_movers_ && mobility.moves(p))) may_have_moved_[k] = true;
    if (is_free && stage.moves_in_time()) may_have_speed_[k] = true;
  }
}

void RestingParticles::check_thermostat(const Section& table, const Mobility& mobility,
                                        const Thermostat& thermostat) const {
  bool has_free = false;
  bool has_frozen = false;
  bool has_speed = !starts_at_rest_;
  const ranks::Slice held = system_.held();
  for (std::size_t p = held.begin; p < held.end && !(has_free && has_speed); ++p) {
    if (!thermostat.coupling.group.contains(p)) continue;
    has_free |= mobility.is_free(p);
    has_frozen |= !mobility.moves(p);
    has_speed |= mobility.is_free(p) && may_have_speed_[p - held.begin];
  }
  for (bool* flag : {&has_free, &has_frozen, &has_speed}) *flag = ranks::any(*flag);
  const bool needs_speed = thermostat.needs_motion();
  if (!has_free) {
    const std::string_view key = has_frozen ? "frozen" : "thermostat";
    const std::string why = fmt::format(
        "the {} thermostat has nothing to act on, because every particle of its group is {}",
        thermostat.style(), has_frozen ? "frozen in this stage, or pinned" : "pinned");
    if (needs_speed) table.fail(key, why);
    table.warn(key, why);
  } else if (needs_speed && !has_speed) {
    table.fail(
        "thermostat",
        fmt::format("the {} thermostat only rescales velocities, and they are all zero, because "
                    "its group starts at rest and no earlier stage sets it in motion; give the "
                    "system a temperature to start with, or use the langevin thermostat",
                    thermostat.style()));
  }
}

void RestingParticles::check_wall(const Section& table, const Wall& wall) const {
  const ranks::Slice held = system_.held();
  for (std::size_t k = 0; k < system_.position.size(); ++k) {
    const std::size_t p = held.begin + k;
    if (may_have_moved_[k] || !wall.group.contains(p) || wall.distance(system_.position[k]) >= 0)
      continue;
    try {
      wall.report_crossing(system_.id_of_held(k), system_.position[k]);
    } catch (const RunError& crossing) {
      table.fail("wall", fmt::format("{}; no earlier stage moves it", crossing.what()));
    }
  }
}

}  // namespace loup::deck
