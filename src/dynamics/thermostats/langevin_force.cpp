#include "dynamics/thermostats/langevin_force.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/memory_archive.hpp"
#include "dynamics/moments.hpp"
#include "dynamics/thermostats/noise.hpp"
#include "parallel/joined_state.hpp"

namespace loup {

bool LangevinForce::Settings::has_noise() const {
  if (!thermal_energies) return thermal_energy > 0;
  return ranks::any(std::ranges::any_of(*thermal_energies, [](double kt) { return kt > 0; }));
}

void LangevinForce::Settings::state(Archive& archive) {
  bool differ = thermal_energies.has_value();
  archive_items(archive, group, axes, taus, thermal_energy, differ, dt, zero_net_noise, count);
  if (differ != thermal_energies.has_value())
    thermal_energies = differ ? std::optional(std::vector<double>()) : std::nullopt;
  if (thermal_energies) joined_state(archive, "thermal energies", *thermal_energies);
}

/// The bytes that it hashes must stay as they are, or older restart files would lose their forces.
std::uint64_t LangevinForce::Settings::fingerprint(const Domain& domain) const {
  const auto momentum = [&](const Block& block, std::size_t k) {
    return mass_of(domain, block, k) * block.velocity[k];
  };
  const std::vector<Vec3> momenta = rows_to_slice(domain, rows_of<Vec3>(domain, group, momentum));
  std::string bytes;
  const auto hash_of = [&](auto... items) -> std::uint64_t {
    MemoryArchive archive(bytes, false);
    archive_items(archive, items...);
    return std::hash<std::string>()(bytes);
  };
  // A sum of each particle's hash does not depend on how the ranks share the particles.
  const std::size_t first = ranks::slice_of(domain.size()).begin;
  std::uint64_t own = 0;
  for (std::size_t k = 0; k < momenta.size(); ++k)
    own +=
        hash_of(first + k, momenta[k], thermal_energies ? (*thermal_energies)[k] : thermal_energy);
  const std::vector<std::uint64_t> sums = ranks::gather(std::vector{own});
  return std::accumulate(sums.begin(), sums.end(), hash_of(taus, axes, dt, count));
}

LangevinForce::LangevinForce(Settings settings, std::function<void(Settings&)> update,
                             const Random& random, SavedForces first_forces)
    : Field({}),
      update_(std::move(update)),
      random_(random),
      settings_(std::move(settings)),
      first_forces_(std::move(first_forces)) {}

void LangevinForce::prepare(const FieldContext& context) const {
  const Domain& domain = context.domain;
  const bool is_between_steps = context.lag == 0;
  repeats_ = is_between_steps && arrangement_ == domain.arrangement();
  if (!is_between_steps) update_(settings_);
  Members::carry(settings_.group, domain);
  if (repeats_) return;
  arrangement_ = domain.arrangement();
  forces_.resize(domain.blocks().size());
  if (first_forces_) {
    repeats_ = true;
    domain.for_each_block(
        [&](const Block& block, int) { forces_[block.slot].reset(block.size()); });
    from_slice(domain, *first_forces_,
               [&](const Block& block, std::size_t k) -> Vec3& { return forces_[block.slot][k]; });
    return first_forces_.reset();
  }
  if (settings_.thermal_energies)
    thermal_energy_rows_ = slice_to_rows(domain, *settings_.thermal_energies);
  if (!settings_.zero_net_noise) return;
  mean_noise_ = domain
                    .sum_blocks<VectorMean>(
                        [&](const Block& block, int) { return draw_noise(context, block); })
                    .mean();
}

VectorMean LangevinForce::draw_noise(const FieldContext& context, const Block& block) const {
  const auto& [group, axes, taus, thermal_energy, thermal_energies, dt, zero_net_noise, count] =
      settings_;
  Buffer<Vec3>& forces = forces_[block.slot];
  forces.reset(block.size());
  if (!group.is_all()) std::ranges::fill(forces, Vec3());
  const bool is_uniform = !thermal_energies;
  const double* each =
      is_uniform ? &thermal_energy : thermal_energy_rows_.data() + context.domain.first_row(block);
  std::vector<double> spreads(taus.size());  // for each type
  for (std::size_t type = 0; type < taus.size(); ++type)
    spreads[type] =
        std::sqrt(2 * context.masses[type] * (is_uniform ? *each : 1) / (taus[type] * dt));
  // The forces that a run starts from must not repeat the noise of the step before them.
  const Noise noise(random_, context.lag == 0 ? -1 - count : count);
  const Members members(group, context.domain, block);
  return noise.sum_over<VectorMean>(
      block, context.domain.topology().id,
      [&, is_all = members.is_all()](std::size_t k) { return is_all || members.contains(k); },
      [&](std::size_t k, const Vec3& normal) {
        const double spread = spreads[block.type[k]];
        forces[k] = (is_uniform ? spread : spread * std::sqrt(each[k])) * normal;
        return VectorMean{forces[k], 1};
      });
}

FieldSums LangevinForce::apply(const FieldContext& context, const Block& block,
                               std::span<Vec3> forces) const {
  Buffer<Vec3>& own = forces_[block.slot];
  const Members members(settings_.group, context.domain, block);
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
  const double* friction = frictions.data();
  const std::int32_t* type = block.type.data();
  const Vec3* velocity = block.velocity.data();
  // A call for each particle would cost as much as the work.
  members.for_each([ =, kept = own.data() ](std::size_t k) __attribute__((always_inline)) {
    const Vec3 force = scaled(kept[k] - mean - friction[type[k]] * velocity[k], acts);
    kept[k] = force;
    forces[k] += force;
  });
  return {};
}

std::vector<Vec3> LangevinForce::last_forces(const Domain& domain) const {
  if (first_forces_) return *first_forces_;
  return slice_of_values<Vec3>(
      domain, [&](const Block& block, std::size_t k) { return forces_[block.slot][k]; });
}

double LangevinForce::power(const Domain& settled) const {
  return sum_members<double>(settled, {}, [&](double& sum, const Block& block, std::size_t k) {
    sum += dot(forces_[block.slot][k], block.velocity[k]);
  });
}

}  // namespace loup
