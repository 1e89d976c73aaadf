#include "dynamics/piston.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/thermostats/thermostat.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

constexpr double kMostStrain = 0.2;  // in one step

double count(const Axes& axes) { return static_cast<double>(std::ranges::count(axes, true)); }

/// The axes that stretch as one.
Axes linked(const Barostat& barostat) {
  Axes axes{};
  for (int k = 0; k < 3; ++k) axes[k] = barostat.coupled && barostat.axes[k] && barostat.linked[k];
  return axes;
}

Extent extent_of(const Domain& domain) {
  return domain.sum_blocks<Extent>([](const Block& block, int) {
    Extent part;
    for (const Vec3& position : block.position) part += {position, position};
    return part;
  });
}

}  // namespace

double Piston::configure(Stage stage) {
  const bool carries_on = is_active() && stage.barostat &&
                          barostat().axes == stage.barostat->axes &&
                          barostat().coupled == stage.barostat->coupled;
  stage_ = std::move(stage);
  if (is_active() && barostat().reference)
    target_.thermal_energy = units_.boltzmann * barostat().reference->temperature;
  if (carries_on) return 0;
  const double lost = kinetic_energy();
  stop();
  return lost;
}

double Piston::open_step(double temperature, double progress) {
  const double of_last_step = target_.thermal_energy;
  aim(temperature, progress);
  return thermalise(barostat().reference ? of_last_step : target_.thermal_energy);
}

double Piston::before_drift() {
  const double taken = accelerate();
  slow_particles();
  edges_before_ = domain_.box().edges;
  return taken;
}

double Piston::close_step(double temperature, double progress) {
  aim(temperature, progress);
  double taken = work_of_drift();
  slow_particles();
  taken += accelerate();
  return taken + thermalise(target_.thermal_energy);
}

void Piston::aim(double temperature, double progress) {
  const Barostat& given = barostat();
  auto& [box, pressure, thermal_energy] = target_;
  box = domain_.box();
  if (given.fit_faces) given.fit_faces(box, extent_of(domain_));
  thermal_energy = units_.boltzmann * temperature;
  for (int k = 0; k < 3; ++k) pressure[k] = given.pressure[k].at(progress) / units_.pressure;
  if (!given.reference) return;
  const Box reference{.edges = given.reference->edges, .dimension = box.dimension};
  const double mean = mean_along(pressure, given.axes);
  for (int k = 0; k < box.dimension; ++k) {
    pressure[k] = mean + (pressure[k] - mean) * reference.volume() / box.volume() *
                             std::pow(box.edges[k] / reference.edges[k], 2);
  }
}

/// Against the outside pressure, one face at a time.
double Piston::work_of_drift() const {
  double work = 0;
  Box swept = target_.box;
  for (int k = 0; k < 3; ++k) {
    if (!barostat().axes[k]) continue;
    const double volume = swept.volume();
    swept.edges[k] = edges_before_[k];
    work += target_.pressure[k] * (volume - swept.volume());
  }
  return work;
}

double Piston::thermalise(double thermal_energy) {
  const Barostat& given = barostat();
  const double before = kinetic_energy();
  const double mass_energy =
      given.reference ? units_.boltzmann * given.reference->temperature : thermal_energy;
  mass_ = static_cast<double>(domain_.topology().size() + 1) * mass_energy * given.tau * given.tau;
  chain_.resize(given.chain);
  if (!chain_.empty()) {
    double freedom = count(given.axes) - std::max(0.0, count(linked(given)) - 1);
    if (given.reference && count(linked(given)) < domain_.box().dimension)
      freedom = count(given.axes);
    const ChainSetting setting{freedom, given.reference ? 1 : freedom, thermal_energy,
                               given.tau * std::sqrt(mass_energy / thermal_energy), damping()};
    rate_ *= advance_chain(chain_, setting, 2 * kinetic_energy(), stage_.dt / 2);
  }
  return before - kinetic_energy();
}

/// With it, the momenta's share of phase space shrinks as V^-(N + 1), whatever their number.
double Piston::volume_coupling() const {
  if (barostat().reference)
    return 1 / (count(barostat().axes) * static_cast<double>(domain_.topology().size()));
  return (stage_.particles + 1) / std::max(1.0, stage_.freedom) - 1.0 / domain_.box().dimension;
}

double Piston::accelerate() {
  const Barostat& given = barostat();
  const Vec3 twice_kinetic = motion_.twice_kinetic();
  const Tensor virial = forces_.measures().total().virial;
  const double shared =
      volume_coupling() * sum_along(twice_kinetic, given.reference ? given.axes : kAllAxes);
  Vec3 force;
  for (int k = 0; k < 3; ++k) {
    if (given.axes[k])
      force[k] = twice_kinetic[k] + virial[k] + shared - target_.pressure[k] * target_.box.volume();
  }
  const Axes as_one = linked(given);
  const double mean = mean_along(force, as_one);
  for (int k = 0; k < 3; ++k) {
    if (given.axes[k]) rate_[k] += stage_.dt / 2 * (as_one[k] ? mean : force[k]) / mass_;
    if (std::abs(rate_[k]) * stage_.dt < kMostStrain) continue;
    throw RunError(
        fmt::format("the barostat would change the box by more than {:g}% along {} in one step. "
                    "Raise its tau, or bring the system nearer to the pressure first",
                    100 * kMostStrain, kAxisNames[k]));
  }
  const double undamped = kinetic_energy();
  rate_ *= damping();
  return undamped - kinetic_energy();
}

void Piston::slow_particles() {
  const double shared = volume_coupling() * (rate_[0] + rate_[1] + rate_[2]);
  Vec3 factors;
  for (int k = 0; k < 3; ++k) factors[k] = std::exp(-stage_.dt / 2 * (rate_[k] + shared));
  motion_.scale(factors, all_);
}

void Piston::stop() {
  rate_ = {};
  chain_.clear();
}

void Piston::reverse() {
  rate_ *= -1;
  for (double& velocity : chain_) velocity = -velocity;
}

void Piston::state(Archive& archive) {
  archive.value("piston rate", rate_);
  archive.value("piston mass", mass_);
  archive.array("piston chain", chain_);
}

}  // namespace loup
