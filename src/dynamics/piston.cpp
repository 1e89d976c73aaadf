#include "dynamics/piston.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"
#include "loup/error.hpp"

namespace loup {
namespace {

constexpr double kMostStrain = 0.2;  // in one step

double count(const Axes& axes) { return static_cast<double>(std::ranges::count(axes, true)); }

double sum_along(const Vec3& values, const Axes& axes) {
  return (axes[0] ? values[0] : 0) + (axes[1] ? values[1] : 0) + (axes[2] ? values[2] : 0);
}

/// The axes that stretch as one.
Axes linked(const Barostat& barostat) {
  Axes axes{};
  for (int k = 0; k < 3; ++k) axes[k] = barostat.coupled && barostat.axes[k] && barostat.linked[k];
  return axes;
}

double damping(const Piston::Setting& setting) {
  return 1 - setting.dt * setting.barostat.drag / setting.barostat.tau;
}

}  // namespace

double Piston::thermalise(const Setting& setting) {
  const Barostat& barostat = setting.barostat;
  const double before = kinetic_energy();
  mass_ = static_cast<double>(domain_.topology().size() + 1) * setting.mass_energy * barostat.tau *
          barostat.tau;
  chain_.resize(barostat.chain);
  if (!chain_.empty()) {
    double freedom = count(barostat.axes) - std::max(0.0, count(linked(barostat)) - 1);
    if (barostat.reference && count(linked(barostat)) < domain_.box().dimension)
      freedom = count(barostat.axes);
    const double tau = barostat.tau * std::sqrt(setting.mass_energy / setting.thermal_energy);
    rate_ *= advance_chain(
        chain_,
        {freedom, barostat.reference ? 1 : freedom, setting.thermal_energy, tau, damping(setting)},
        2 * kinetic_energy(), setting.dt / 2);
  }
  return before - kinetic_energy();
}

/// With it, the momenta's share of phase space shrinks as V^-(N + 1), whatever their number.
double Piston::volume_coupling(const Setting& setting) const {
  if (setting.barostat.reference)
    return 1 / (count(setting.barostat.axes) * static_cast<double>(domain_.topology().size()));
  return (setting.particles + 1) / std::max(1.0, setting.freedom) - 1.0 / domain_.box().dimension;
}

double Piston::accelerate(const Setting& setting) {
  const Barostat& barostat = setting.barostat;
  const Vec3 twice_kinetic = motion_.twice_kinetic();
  const Tensor virial = forces_.measures().total().virial;
  const double shared = volume_coupling(setting) *
                        sum_along(twice_kinetic, barostat.reference ? barostat.axes : kAllAxes);
  Vec3 force;
  for (int k = 0; k < 3; ++k) {
    if (barostat.axes[k])
      force[k] = twice_kinetic[k] + virial[k] + shared - setting.pressure[k] * setting.box.volume();
  }
  const Axes as_one = linked(barostat);
  const double mean = sum_along(force, as_one) / std::max(1.0, count(as_one));
  for (int k = 0; k < 3; ++k) {
    if (barostat.axes[k]) rate_[k] += setting.dt / 2 * (as_one[k] ? mean : force[k]) / mass_;
    if (std::abs(rate_[k]) * setting.dt < kMostStrain) continue;
    throw RunError(
        fmt::format("the barostat would change the box by more than {:g}% along {} in one step. "
                    "Raise its tau, or "
                    "bring the system nearer to the pressure first",
                    100 * kMostStrain, kAxisNames[k]));
  }
  const double before = kinetic_energy();
  rate_ *= damping(setting);
  return before - kinetic_energy();
}

void Piston::slow_particles(const Setting& setting) {
  const double shared = volume_coupling(setting) * (rate_[0] + rate_[1] + rate_[2]);
  Vec3 factors;
  for (int k = 0; k < 3; ++k) factors[k] = std::exp(-setting.dt / 2 * (rate_[k] + shared));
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
