#include "dynamics/baths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/freedom.hpp"
#include "dynamics/kinetic.hpp"
#include "loup/error.hpp"

namespace loup {

Baths::Baths(const Domain& domain, const Forces& forces, Motion& motion, const Units& units,
             std::uint64_t seed, StateRegistry& registry)
    : Stateful(registry, "baths"),
      domain_(domain),
      motion_(motion),
      units_(units),
      seed_(seed),
      piston_(domain, forces, motion) {}

void Baths::configure(const Method& method, const Constraints& constraints) {
  const Mobility& mobility = motion_.mobility();
  dt_ = method.dt;
  isolated_ = isolated_axes(method, mobility, domain_.box().dimension);
  freedom_ = count_freedom(domain_, mobility, constraints, isolated_);
  std::vector<Active> before = std::exchange(thermostats_, {});
  acts_mid_step_ = false;
  for (const Thermostat& thermostat : method.thermostats) {
    const double freedom =
        count_freedom(domain_, mobility, constraints, isolated_, thermostat.group, thermostat.axes);
    Active next{thermostat, find_thermostat_style(thermostat.style),
                thermostat.freedom.value_or(freedom)};
    for (const Active& earlier : before) {
      const Thermostat& was = earlier.thermostat;
      if (was.style == thermostat.style && was.stream == thermostat.stream &&
          was.group == thermostat.group && was.axes == thermostat.axes)
        next.memory = earlier.memory;
    }
    acts_mid_step_ |= next.style.middle != nullptr;
    thermostats_.push_back(std::move(next));
  }
  if (!(barostat_ && method.barostat && barostat_->axes == method.barostat->axes &&
        barostat_->coupled == method.barostat->coupled)) {
    heat_ += piston_.kinetic_energy();
    piston_.stop();
  }
  barostat_ = method.barostat;
  removals_ = method.momentum_removals;
  is_active_ = !thermostats_.empty() || !removals_.empty();
}

void Baths::open(const Tick& tick) {
  if (!barostat_) return act(&ThermostatStyle::open, tick);
  const Piston::Setting setting = piston_setting(*barostat_, tick);
  heat_ += piston_.thermalise(setting);
  act(&ThermostatStyle::open, tick);
  piston_.accelerate(setting);
  piston_.slow_particles(setting);
  edges_before_ = domain_.box().edges;
}

void Baths::close(const Tick& tick) {
  if (barostat_) {
    const Piston::Setting setting = piston_setting(*barostat_, tick);
    Box swept = domain_.box();
    for (int k = 0; k < 3; ++k) {  // the work against the outside pressure, one face at a time
      const double volume = swept.volume();
      swept.edges[k] = edges_before_[k];
      heat_ += setting.pressure[k] * (volume - swept.volume());
    }
    piston_.slow_particles(setting);
    piston_.accelerate(setting);
    heat_ += piston_.thermalise(setting);
  }
  act(&ThermostatStyle::close, tick);
  for (const MomentumRemoval& removal : removals_) {
    if (tick.step % removal.every == 0) remove_momentum(removal);
  }
}

void Baths::act(void (*ThermostatStyle::*moment)(Bath&), const Tick& tick) {
  for (auto& [thermostat, style, freedom, memory] : thermostats_) {
    if (style.*moment == nullptr) continue;
    Axes axes = thermostat.axes;
    axes[2] = axes[2] && domain_.box().dimension == 3;
    Bath bath{thermostat,
              motion_,
              tick,
              dt_,
              axes,
              freedom,
              units_.boltzmann,
              units_.boltzmann * thermostat.temperature.at(tick.progress),
              Random(seed_, Purpose::kThermostat, thermostat.stream),
              domain_.topology().id,
              memory,
              heat_};
    (style.*moment)(bath);
  }
}

Piston::Setting Baths::piston_setting(const Barostat& barostat, const Tick& tick) const {
  Piston::Setting setting{
      barostat,
      {},
      units_.boltzmann * thermostats_.at(0).thermostat.temperature.at(tick.progress),
      freedom_,
      (freedom_ + static_cast<double>(std::ranges::count(isolated_, true))) /
          domain_.box().dimension,
      dt_};
  for (int k = 0; k < 3; ++k)
    setting.pressure[k] = barostat.pressure[k].at(tick.progress) / units_.pressure;
  return setting;
}

void Baths::reverse() {
  for (Active& active : thermostats_) {
    for (double& velocity : active.memory) velocity = -velocity;
  }
  piston_.reverse();
}

void Baths::set_temperature(double temperature) {
  const Vec3 along = motion_.twice_kinetic();
  const double scale =
      std::sqrt(freedom_ * units_.boltzmann * temperature / (along[0] + along[1] + along[2]));
  if (!std::isfinite(scale) || std::abs(scale - 1) < 1e-12) return;
  const Group all;
  motion_.scale({scale, scale, scale}, all);
  motion_.settle();
}

void Baths::remove_momentum(const MomentumRemoval& removal) {
  motion_.settle();
  const KineticSums sums = kinetic_sums(domain_, motion_.mobility(), removal.group);
  Vec3 drift;
  for (int k = 0; k < 3; ++k)
    drift[k] = removal.axes[k] && sums.mass > 0 ? sums.momentum[k] / sums.mass : 0;
  motion_.update([&](Block& block, int) {
    motion_.mobility().for_each_free(block, removal.group,
                                     [&](std::size_t k) { block.velocity[k] -= drift; });
  });
  heat_ += sums.mass / 2 * dot(drift, drift);
}

void Baths::require_motion(const Method& method) {
  for (const Thermostat& thermostat : method.thermostats) {
    if (!find_thermostat_style(thermostat.style).only_rescales ||
        thermostat.temperature.to + thermostat.temperature.from == 0)
      continue;
    if (motion_.twice_kinetic(thermostat.group) != Vec3()) continue;
    throw RunError(fmt::format(
        "the {} thermostat only rescales velocities, and they are all zero; give the system a "
        "temperature to start with, or use the langevin thermostat",
        thermostat.style));
  }
}

void Baths::state(Archive& archive) {
  archive.value("heat", heat_);
  piston_.state(archive);
  for (Active& active : thermostats_) archive.array("thermostat", active.memory);
}

}  // namespace loup
