#include "observables/heat_flux.hpp"

namespace loup {
namespace {

double kinetic_energy(const Sample& sample, std::size_t p, const Units& units) {
  return units.kinetic * sample.mass(p) * dot(sample.velocity[p], sample.velocity[p]) / 2;
}

}  // namespace

Tensor particle_stress(const ParticleShare& share, double mass, const Vec3& velocity) {
  Tensor stress = share.virial;
  add_outer_product(stress, velocity, mass);
  for (double& part : stress) part = -part;
  return stress;
}

Vec3 energy_flux(const Sample& sample, std::span<const std::uint32_t> members, const Units& units,
                 Team& team) {
  return team.sum_pieces<Vec3>(members.size(), [&](std::size_t m) {
    const std::uint32_t p = members[m];
    const Vec3& v = sample.velocity[p];
    const Tensor& w = sample.share[p].virial;
    return (sample.share[p].energy + kinetic_energy(sample, p, units)) * v +
           Vec3(dot({w[0], w[3], w[4]}, v), dot({w[3], w[1], w[5]}, v), dot({w[4], w[5], w[2]}, v));
  });
}

Vec3 enthalpy_flux(const Sample& sample, const Units& units, Team& team) {
  const Topology& topology = sample.topology;
  const std::size_t types = topology.types.size();
  const SumVector by_type =
      sum_terms(team, topology.size(), 2048, 5 * types, [&](std::size_t p, SumVector& sums) {
        double* sum = &sums[5 * topology.type[p]];  // of the velocity, the enthalpy and 1
        const double kinetic = kinetic_energy(sample, p, units);
        for (int k = 0; k < 3; ++k) sum[k] += sample.velocity[p][k];
        sum[3] += sample.share[p].energy + kinetic +
                  (2 * kinetic + trace(sample.share[p].virial)) / sample.box.dimension;
        ++sum[4];
      });
  Vec3 flux;
  for (std::size_t type = 0; type < types; ++type) {
    const double* sum = &by_type[5 * type];
    if (sum[4] > 0) flux += Vec3(sum[0], sum[1], sum[2]) * (sum[3] / sum[4]);
  }
  return flux;
}

}  // namespace loup
