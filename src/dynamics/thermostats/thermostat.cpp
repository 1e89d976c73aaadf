#include "dynamics/thermostats/thermostat.hpp"

#include <algorithm>
#include <array>

namespace loup {

std::span<const ThermostatStyle> thermostat_styles() {
  static constexpr std::array kStyles{
      ThermostatStyle{"bussi", nullptr, nullptr, bussi, true, true},
      ThermostatStyle{"langevin", nullptr, langevin, nullptr, false, true},
      ThermostatStyle{"nose-hoover", nose_hoover_half, nullptr, nose_hoover_half, true, true},
      ThermostatStyle{"berendsen", nullptr, nullptr, berendsen, true},
      ThermostatStyle{"rescale", nullptr, nullptr, rescale, true},
  };
  return kStyles;
}

const ThermostatStyle& find_thermostat_style(std::string_view name) {
  return *std::ranges::find(thermostat_styles(), name, &ThermostatStyle::name);
}

}  // namespace loup
