#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/random.hpp"
#include "dynamics/method.hpp"
#include "dynamics/motion.hpp"

namespace loup {

/// One thermostat at one step: all that its formula needs.
struct Bath {
  const Thermostat& thermostat;
  Motion& motion;
  const Tick& tick;
  double dt;
  Axes axes;  // the thermostat's, less z in two dimensions
  double freedom;
  double boltzmann;
  double thermal_energy;  // the target, times Boltzmann's constant
  Random random;
  const Column<std::int64_t>& ids;
  std::vector<double>& memory;  // velocities of its own, which are saved; none at first
  double& heat;                 // the energy that all baths have taken from the system

  /// Multiplies the velocities by `factor(twice their kinetic energy)`, unless they are zero.
  template <class Factor>
  void rescale(const Factor& factor) {
    const Vec3 along =
        motion.twice_kinetic(thermostat.measured ? *thermostat.measured : thermostat.group);
    double twice_kinetic = 0;
    for (int k = 0; k < 3; ++k) twice_kinetic += axes[k] ? along[k] : 0;
    if (twice_kinetic == 0 || freedom <= 0) return;
    const double scale = factor(twice_kinetic);
    motion.scale({axes[0] ? scale : 1, axes[1] ? scale : 1, axes[2] ? scale : 1}, thermostat.group);
    heat += (1 - scale * scale) * twice_kinetic / 2;
  }
};

/// A thermostat acts at up to three moments of a step; the others are null.
struct ThermostatStyle {
  std::string_view name;
  void (*open)(Bath& bath);
  void (*middle)(Bath& bath);  // half way through the drift
  void (*close)(Bath& bath);
  bool only_rescales;  // then it conserves a total momentum of zero, and cannot start any motion
  bool is_canonical = false;  // whether its fluctuations are those of the canonical ensemble
};

std::span<const ThermostatStyle> thermostat_styles();
const ThermostatStyle& find_thermostat_style(std::string_view name);

void berendsen(Bath& bath);
void bussi(Bath& bath);
void langevin(Bath& bath);
void nose_hoover_half(Bath& bath);
void rescale(Bath& bath);

/// What a Nosé-Hoover chain governs, and how.
struct ChainSetting {
  double freedom;
  double weight;  // the first link is so many times as heavy as the others
  double thermal_energy;
  double tau;
  double damping;  // the factor on its velocities in each call; 1 without drag
};

/// Takes the velocities of a chain through `dt`, and returns the factor by which the velocities
/// that it governs change.
double advance_chain(std::span<double> chain, const ChainSetting& setting, double twice_kinetic,
                     double dt);

}  // namespace loup
