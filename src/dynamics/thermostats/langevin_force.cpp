#include "dynamics/thermostats/langevin_force.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "dynamics/thermostats/noise.hpp"
#include "particles/slices.hpp"

namespace loup {

LangevinForce::LangevinForce(Settings settings, std::function<void(Settings&)> update,
                             const Random& random, std::vector<Vec3> first_forces)
    : Field({}),
      update_(std::move(update)),
      random_(random),
      settings_(std::move(settings)),
      first_forces_(std::move(first_forces)) {}

void LangevinForce::prepare(const FieldContext& context) const {
  const Domain& domain = context.domain;
  const bool is_between_steps = context.lag == 0;
  repeats_ = is_between_steps && arrangement_ == domain.arrangement();
  if (repeats_) return;
  if (!is_between_steps) update_(settings_);
  arrangement_ = domain.arrangement();
  forces_.resize(domain.blocks().size());
  if (!first_forces_.empty()) {
    repeats_ = true;
    domain.for_each_block([&](const Block& block, int) {
      forces_[block.slot].reset(block.size());
      for (std::size_t k = 0; k < block.size(); ++k)
        forces_[block.slot][k] = first_forces_[block.index[k]];
    });
    first_forces_ = std::vector<Vec3>();
    return;
  }
  if (!settings_.zero_net_noise) return;
  mean_noise_ = domain
                    .sum_blocks<VectorMean>(
                        [&](const Block& block, int) { return draw_noise(context, block); })
                    .mean();
}

VectorMean LangevinForce::draw_noise(const FieldContext& context, const Block& block) const {
  const auto& [group, axes, taus, thermal_energies, dt, zero_net_noise, count] = settings_;
  Buffer<Vec3>& forces = forces_[block.slot];
  forces.reset(block.size());
  if (!group.is_all()) std::ranges::fill(forces, Vec3());
  const bool is_uniform = thermal_energies.size() == 1;
  const double* each = thermal_energies.data();
  std::vector<double> spreads(taus.size());  // for each type
  for (std::size_t type = 0; type < taus.size(); ++type)
    spreads[type] =
        std::sqrt(2 * context.masses[type] * (is_uniform ? *each : 1) / (taus[type] * dt));
  // The forces that a run starts from must not repeat the noise of the step before them.
  const Noise noise(random_, context.lag == 0 ? -1 - count : count);
  const Members members(group, context.domain.box(), block);
  return noise.sum_over<VectorMean>(
      block, context.domain.topology().id,
      [&, is_all = members.is_all()](std::size_t k) { return is_all || members.contains(k); },
      [&](std::size_t k, const Vec3& normal) {
        const double spread = spreads[block.type[k]];
        forces[k] = (is_uniform ? spread : spread * std::sqrt(each[block.index[k]])) * normal;
        return VectorMean{forces[k], 1};
      });
}

FieldSums LangevinForce::apply(const FieldContext& context, const Block& block,
                               std::span<Vec3> forces) const {
  Buffer<Vec3>& own = forces_[block.slot];
  const Members members(settings_.group, context.domain.box(), block);
  if (repeats_) {
    members.for_each([&](std::size_t k) { forces[k] += own[k]; });
    return {};
  }
  if (!settings_.zero_net_noise) draw_noise(context, block);
  std::vector<double> frictions(settings_.taus.size());  // for each type
  for (std::size_t type = 0; type < frictions.size(); ++type)
    frictions[type] = context.masses[type] / settings_.taus[type];
  const Axes& axes = settings_.axes;
  const Vec3 acts(axes[0] ? 1 : 0, axes[1] ? 1 : 0, axes[2] ? 1 : 0), mean = mean_noise_;
  members.for_each([&](std::size_t k) {
    const Vec3 force = scaled(own[k] - mean - frictions[block.type[k]] * block.velocity[k], acts);
    own[k] = force;
    forces[k] += force;
  });
  return {};
}

std::vector<Vec3> LangevinForce::last_forces(const Domain& domain) const {
  if (!first_forces_.empty()) return first_forces_;
  return ranks::gather(slice_of_values<Vec3>(
      domain, [&](const Block& block, std::size_t k) { return forces_[block.slot][k]; }));
}

double LangevinForce::power(const Block& block) const {
  double sum = 0;
  for (std::size_t k = 0; k < block.size(); ++k)
    sum += dot(forces_[block.slot][k], block.velocity[k]);
  return sum;
}

}  // namespace loup
