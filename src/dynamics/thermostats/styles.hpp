#pragma once

#include <string>
#include <vector>

#include "core/options.hpp"
#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

// In all of these, `tau` is the time in which the temperature relaxes.

ThermostatPointer make_berendsen(Thermostat::Coupling coupling, double tau);
ThermostatPointer make_bussi(Thermostat::Coupling coupling, double tau);

/// With `zero_net_noise`, the random forces on the group add up to nothing.
ThermostatPointer make_langevin(Thermostat::Coupling coupling, double tau,
                                bool zero_net_noise = false);

/// `drag` is a friction on the chain, in units of 1 / tau.
ThermostatPointer make_nose_hoover(Thermostat::Coupling coupling, double tau, int links = 3,
                                   double drag = 0);

/// It acts at multiples of `every` steps, if the temperature is off by more than `window`, and
/// removes `fraction` of the difference.
ThermostatPointer make_rescale(Thermostat::Coupling coupling, std::int64_t every, double window,
                               double fraction);

/// Makes a thermostat from the keys of its own style. `dt` is the time step.
using ReadThermostat = ThermostatPointer(Options& options, Thermostat::Coupling coupling,
                                         double dt);
ReadThermostat read_berendsen, read_bussi, read_langevin, read_nose_hoover, read_rescale;

/// One line in the table of thermostats.
struct ThermostatStyle {
  std::string name;
  std::vector<std::string> keys;
  ReadThermostat* read;
  bool allows_zero_temperature = true;
};

/// The first is the default.
const std::vector<ThermostatStyle>& thermostat_styles();

/// Reads the key tau, and refuses a time below `least_steps` steps of `dt`.
double read_tau(Options& options, std::string_view example, double least_steps = 0, double dt = 0);

}  // namespace loup
