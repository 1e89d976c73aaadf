#include "dynamics/method.hpp"

#include <algorithm>

namespace loup {

bool Method::has_varying_setpoint() const {
  const auto varies = [](const ThermostatPointer& one) {
    return one->coupling.temperature.varies();
  };
  return std::ranges::any_of(thermostats, varies) ||
         (barostat && std::ranges::any_of(barostat->settings.pressure, &Setpoint::varies));
}

bool Method::recentres_across_mirror() const {
  for (const Recentring& recentring : recentrings) {
    for (const Wall& wall : mirrors) {
      if (recentring.axes[wall.axis]) return true;
    }
  }
  return false;
}

void Method::continue_from(const Method& earlier) const {
  for (const ThermostatPointer& thermostat : thermostats) {
    const Thermostat::Coupling& now = thermostat->coupling;
    for (const ThermostatPointer& other : earlier.thermostats) {
      const Thermostat::Coupling& before = other->coupling;
      if (before.stream == now.stream && before.group == now.group && before.axes == now.axes)
        thermostat->continue_from(*other);
    }
  }
  if (barostat && earlier.barostat) barostat->continue_from(*earlier.barostat);
}

}  // namespace loup
