#pragma once

#include "core/units.hpp"
#include "forces/force_sums.hpp"
#include "particles/members.hpp"

namespace loup {

/// A particle's stress times its volume, which is negative under compression. `mass` is in units
/// of energy per squared velocity.
Tensor particle_stress(const ParticleShare& share, double mass, const Vec3& velocity);

/// A flux of energy times the volume.
struct EnergyFlux {
  Vec3 total;  // the sum of e v + W v, where e is a particle's energy and W its share of the virial
  Vec3 carried;  // the sum of e v alone

  void operator+=(const EnergyFlux& other) {
    total += other.total;
    carried += other.carried;
  }
};

/// `share_of(block, k)` gives a particle's e and W, as a ParticleShare. Collective.
template <class ShareOf>
EnergyFlux energy_flux(const Domain& domain, const Group& group, const ShareOf& share_of) {
  return sum_members<EnergyFlux>(
      domain, group, [&](EnergyFlux& sum, const Block& block, std::size_t k) {
        const auto [energy, w] = share_of(block, k);
        const Vec3& v = block.velocity[k];
        sum += {energy * v + Vec3(dot({w[0], w[3], w[4]}, v), dot({w[3], w[1], w[5]}, v),
                                  dot({w[4], w[5], w[2]}, v)),
                energy * v};
      });
}

/// The flux of heat times the volume: that of energy, less the enthalpy that only moves with each
/// type. This is the sum of h v, where h is the mean enthalpy of the particle's type. It vanishes
/// in a pure fluid at rest. Collective.
Vec3 heat_flux(const Domain& domain, const SharesByBlock& shares, const Units& units);

}  // namespace loup
