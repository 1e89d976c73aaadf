#include <cmath>

#include "dynamics/thermostats/thermostat.hpp"

namespace loup {

/// The reversible splitting of Martyna, Tuckerman, Tobias and Klein (1996).
double advance_chain(std::span<double> chain, double twice_kinetic, double freedom, double weight,
                     double thermal_energy, double tau, double dt) {
  const double mass = thermal_energy * tau * tau;
  const auto kick = [&](std::size_t link) {
    const double force =
        link == 0
            ? twice_kinetic / weight - freedom / weight * thermal_energy
            : (link == 1 ? weight : 1) * mass * chain[link - 1] * chain[link - 1] - thermal_energy;
    const double kept = link + 1 < chain.size() ? std::exp(-dt / 4 * chain[link + 1]) : 1;
    chain[link] = (chain[link] * kept + dt / 2 * force / mass) * kept;
  };
  for (std::size_t link = chain.size(); link-- > 0;) kick(link);
  const double scale = std::exp(-dt * chain[0]);
  twice_kinetic *= scale * scale;
  for (std::size_t link = 0; link < chain.size(); ++link) kick(link);
  return scale;
}

void nose_hoover_half(Bath& bath) {
  bath.memory.resize(bath.thermostat.chain);
  bool has_advanced = false;
  const auto advance = [&](double twice_kinetic) {
    has_advanced = true;
    return advance_chain(bath.memory, twice_kinetic, bath.freedom, bath.freedom,
                         bath.thermal_energy, bath.thermostat.tau, bath.dt / 2);
  };
  bath.rescale(advance);
  if (!has_advanced && bath.freedom > 0) advance(0);  // the chain moves even if all else is at rest
}

}  // namespace loup
