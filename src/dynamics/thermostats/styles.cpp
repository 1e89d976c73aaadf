#include "dynamics/thermostats/styles.hpp"

#include <fmt/format.h>

namespace loup {

const std::vector<ThermostatStyle>& thermostat_styles() {
  static const std::vector<ThermostatStyle> styles{
      {"bussi", {"tau"}, read_bussi},
      {"langevin", {"tau", "zero_net_noise"}, read_langevin},
      {"nose-hoover", {"tau", "chain", "drag"}, read_nose_hoover, false},
      {"berendsen", {"tau"}, read_berendsen},
      {"rescale", {"every", "window", "fraction"}, read_rescale},
  };
  return styles;
}

double read_tau(Options& options, std::string_view example, double least_steps, double dt) {
  const double tau = options.required("tau", example);
  if (tau < least_steps * dt) {
    options.fail("tau", fmt::format("is a time, and must be at least {:g} time steps of {:g}",
                                    least_steps, dt));
  }
  return tau;
}

}  // namespace loup
