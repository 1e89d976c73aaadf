#pragma once

#include <span>

namespace loup {

/// The parameters of a Nosé-Hoover chain. Both a thermostat and a barostat have such a chain.
struct ChainSetting {
  double freedom;
  double weight;  // the first link is so many times as heavy as the others
  double thermal_energy;
  double tau;
  double damping;  // the factor on the links' velocities in each call; 1 without drag
};

/// Takes the velocities of a chain's links through `dt`, and returns the factor by which the
/// velocities that it governs change.
double advance_chain(std::span<double> chain, const ChainSetting& setting, double twice_kinetic,
                     double dt);

}  // namespace loup
