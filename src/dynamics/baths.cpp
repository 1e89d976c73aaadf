#include "dynamics/baths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/freedom.hpp"
#include "dynamics/kinetic.hpp"
#include "loup/error.hpp"

namespace loup {

Baths::Baths(const Domain& domain, const Forces& forces, Motion& motion, Constraints& constraints,
             const Units& units, std::uint64_t seed, StateRegistry& registry)
    : Stateful(registry, "baths"),
      domain_(domain),
      motion_(motion),
      constraints_(constraints),
      units_(units),
      seed_(seed),
      piston_(domain, forces, motion, units) {}

void Baths::configure(const Method& method) {
  const Mobility& mobility = motion_.mobility();
  dt_ = method.dt;
  isolated_ = isolated_axes(method, mobility.all_free(), domain_.box().dimension);
  freedom_ = count_freedom(domain_, mobility, constraints_, isolated_);
  std::vector<Active> before = std::exchange(thermostats_, {});
  acts_mid_step_ = false;
  for (const Thermostat& thermostat : method.thermostats) {
    const double freedom = count_freedom(domain_, mobility, constraints_, isolated_,
                                         thermostat.group, thermostat.axes);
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
  const double particles = (freedom_ + static_cast<double>(std::ranges::count(isolated_, true))) /
                           domain_.box().dimension;
  heat_ += piston_.configure({method.barostat, dt_, freedom_, particles});
  booked_ = energy();
  removals_ = method.momentum_removals;
  is_active_ = !thermostats_.empty() || !removals_.empty();
}

/// The constraints take what a thermostat has put along them, so that was no heat.
void Baths::yield_to_constraints() {
  const Vec3 before = motion_.twice_kinetic();
  constraints_.hold_velocities(dt_);
  heat_ += dot(before - motion_.twice_kinetic(), {0.5, 0.5, 0.5});
}

void Baths::open(const Tick& tick) {
  if (piston_.is_active()) heat_ += piston_.open_step(first_temperature(tick), tick.progress);
  act(&ThermostatStyle::open, tick);
  if (piston_.is_active()) heat_ += piston_.before_drift();
}

void Baths::close(const Tick& tick) {
  if (piston_.is_active()) heat_ += piston_.close_step(first_temperature(tick), tick.progress);
  act(&ThermostatStyle::close, tick);
  for (const MomentumRemoval& removal : removals_) {
    if (tick.step % removal.every == 0) remove_momentum(removal);
  }
}

void Baths::act(void (*ThermostatStyle::*moment)(Bath&), const Tick& tick) {
  for (auto& [thermostat, style, freedom, memory, heat] : thermostats_) {
    if (style.*moment == nullptr) continue;
    if (thermostat.update) {
      motion_.settle();  // a waiting scaling refers to the group
      thermostat.update(thermostat);
    }
    const double before = heat_;
    Axes axes = thermostat.axes;
    axes[2] = axes[2] && domain_.box().dimension == 3;
    Bath bath{thermostat,
              motion_,
              tick,
              dt_,
              axes,
              thermostat.freedom.value_or(freedom),
              units_.boltzmann,
              units_.boltzmann * thermostat.temperature.at(tick.progress),
              Random(seed_, Purpose::kThermostat, thermostat.stream),
              domain_.topology().id,
              memory,
              heat_};
    (style.*moment)(bath);
    if (!constraints_.empty()) yield_to_constraints();
    heat += heat_ - before;
    booked_ += heat_ - before;
  }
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
  booked_ += sums.mass / 2 * dot(drift, drift);
}

void Baths::require_motion(const Method& method) {
  for (const Thermostat& thermostat : method.thermostats) {
    if (!find_thermostat_style(thermostat.style).only_rescales ||
        thermostat.temperature.to + thermostat.temperature.from == 0)
      continue;
    const Vec3 along = motion_.twice_kinetic(thermostat.group);
    const Axes& axes = thermostat.axes;
    if ((axes[0] && along[0] > 0) || (axes[1] && along[1] > 0) || (axes[2] && along[2] > 0))
      continue;
    throw RunError(fmt::format(
        "the {} thermostat only rescales velocities, and they are all zero; give the system a "
        "temperature to start with, or use the langevin thermostat",
        thermostat.style));
  }
}

double Baths::take_heat(std::uint64_t stream) {
  if (piston_.is_active()) thermostats_[0].heat += energy() - std::exchange(booked_, energy());
  double heat = 0;
  for (Active& active : thermostats_)
    heat += active.thermostat.stream == stream ? std::exchange(active.heat, 0) : 0;
  return heat;
}

void Baths::carry(std::uint64_t stream, Archive* archive) {
  for (Active& active : thermostats_) {
    if (active.thermostat.stream != stream) continue;
    const bool has_piston = piston_.is_active() && &active == thermostats_.data();
    const double before = energy();
    if (archive == nullptr) {
      active.memory.clear();
      if (has_piston) piston_.stop();
    } else {
      archive->array("thermostat", active.memory);
      if (has_piston) piston_.state(*archive);
    }
    booked_ += energy() - before;
  }
}

void Baths::state(Archive& archive) {
  archive.value("heat", heat_);
  piston_.state(archive);
  for (Active& active : thermostats_) archive.array("thermostat", active.memory);
}

}  // namespace loup
