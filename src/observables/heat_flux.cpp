#include "observables/heat_flux.hpp"

#include "dynamics/moments.hpp"
#include "observables/bin_sums.hpp"

namespace loup {

Tensor particle_stress(const ParticleShare& share, double mass, const Vec3& velocity) {
  Tensor stress = share.virial;
  add_outer_product(stress, velocity, mass);
  for (double& part : stress) part = -part;
  return stress;
}

Vec3 heat_flux(const Domain& domain, const SharesByBlock& shares, const Units& units) {
  Vec3 flux = energy_flux(domain, {}, [&](const Block& block, std::size_t k) {
                const ParticleShare& share = shares[block.slot][k];
                return ParticleShare{share.energy + kinetic_energy_of(domain, block, k, units),
                                     share.virial};
              }).total;
  const std::size_t types = domain.topology().types.size();
  const std::vector<double> by_type =
      sum_by_bin(domain, {}, types, 5, [&](BinRows& rows, const Block& block, std::size_t k) {
        double* sum = rows.of(block.type[k]);  // of the velocity, the enthalpy and 1
        const ParticleShare& share = shares[block.slot][k];
        const double kinetic = kinetic_energy_of(domain, block, k, units);
        for (int axis = 0; axis < 3; ++axis) sum[axis] += block.velocity[k][axis];
        sum[3] +=
            share.energy + kinetic + (2 * kinetic + trace(share.virial)) / domain.box().dimension;
        ++sum[4];
      });
  for (std::size_t type = 0; type < types; ++type) {
    const double* sum = &by_type[5 * type];
    if (sum[4] > 0) flux -= Vec3(sum[0], sum[1], sum[2]) * (sum[3] / sum[4]);
  }
  return flux;
}

}  // namespace loup
