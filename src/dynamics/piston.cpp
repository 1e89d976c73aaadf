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

}  // namespace

double Piston::thermalise(const Setting& setting) {
  const Barostat& barostat = setting.barostat;
  const double before = kinetic_energy();
  mass_ = static_cast<double>(domain_.topology().size() + 1) * setting.thermal_energy *
          barostat.tau * barostat.tau;
  chain_.resize(barostat.chain);
  if (!chain_.empty()) {
    rate_ *=
        advance_chain(chain_, 2 * kinetic_energy(), barostat.coupled ? 1 : count(barostat.axes),
                      setting.thermal_energy, barostat.tau, setting.dt / 2);
  }
  return before - kinetic_energy();
}

/// With it, the momenta's share of phase space shrinks as V^-(N + 1), whatever their number.
double Piston::volume_coupling(const Setting& setting) const {
  return setting.barostat.volume_coupling.value_or(
      (setting.particles + 1) / std::max(1.0, setting.freedom) - 1.0 / domain_.box().dimension);
}

void Piston::accelerate(const Setting& setting) {
  const Barostat& barostat = setting.barostat;
  const Vec3 twice_kinetic = motion_.twice_kinetic();
  const Tensor virial = forces_.measures().total().virial;
  const double shared =
      volume_coupling(setting) * (twice_kinetic[0] + twice_kinetic[1] + twice_kinetic[2]);
  Vec3 force;
  for (int k = 0; k < 3; ++k) {
    if (barostat.axes[k])
      force[k] =
          twice_kinetic[k] + virial[k] + shared - setting.pressure[k] * domain_.box().volume();
  }
  const double mean = (force[0] + force[1] + force[2]) / count(barostat.axes);
  for (int k = 0; k < 3; ++k) {
    if (barostat.axes[k]) rate_[k] += setting.dt / 2 * (barostat.coupled ? mean : force[k]) / mass_;
    if (std::abs(rate_[k]) * setting.dt < kMostStrain) continue;
    throw RunError(
        fmt::format("the barostat would change the box by more than {:g}% along {} in one step. "
                    "Raise its tau, or "
                    "bring the system nearer to the pressure first",
                    100 * kMostStrain, kAxisNames[k]));
  }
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
