#include "dynamics/thermostats/chain.hpp"

#include <cmath>

namespace loup {

/// The reversible splitting of Martyna, Tuckerman, Tobias and Klein (1996).
double advance_chain(std::span<double> chain, const ChainSetting& setting, double twice_kinetic,
                     double dt) {
  const double weight = setting.weight;
  const double thermal_energy = setting.thermal_energy;
  const double mass = thermal_energy * setting.tau * setting.tau;
  const auto kick = [&](std::size_t link) {
    const double force =
        link == 0
            ? twice_kinetic / weight - setting.freedom / weight * thermal_energy
            : (link == 1 ? weight : 1) * mass * chain[link - 1] * chain[link - 1] - thermal_energy;
    const double kept = link + 1 < chain.size() ? std::exp(-dt / 4 * chain[link + 1]) : 1;
    chain[link] = (chain[link] * kept + dt / 2 * force / mass) * kept;
  };
  for (std::size_t link = chain.size(); link-- > 0;) {
    kick(link);
    chain[link] *= setting.damping;
  }
  const double scale = std::exp(-dt * chain[0]);
  twice_kinetic *= scale * scale;
  for (std::size_t link = 0; link < chain.size(); ++link) kick(link);
  return scale;
}

}  // namespace loup
