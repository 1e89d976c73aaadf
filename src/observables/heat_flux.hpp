#pragma once

#include <span>

#include "observables/analysis.hpp"

namespace loup {

/// A particle's stress times its volume, which is negative under compression. `mass` is in units
/// of energy per squared velocity.
Tensor particle_stress(const ParticleShare& share, double mass, const Vec3& velocity);

/// The flux of energy times the volume: the sum of e v + W v over the members, where e is a
/// particle's energy and W its share of the virial.
Vec3 energy_flux(const Sample& sample, std::span<const std::uint32_t> members, const Units& units,
                 Team& team);

/// The part of it that is only enthalpy moving with each type: the sum of h v, where h is the mean
/// enthalpy of the particle's type. It vanishes in a pure fluid at rest.
Vec3 enthalpy_flux(const Sample& sample, const Units& units, Team& team);

}  // namespace loup
