#pragma once

#include <functional>
#include <vector>

#include "core/archive_items.hpp"
#include "core/random.hpp"
#include "forces/field.hpp"

namespace loup {

/// Friction and noise as a force, in the scheme of Schneider and Stoll (1978) that LAMMPS uses:
///
///   f = -m v / tau + sqrt(2 m kT / (tau dt)) * (a normal number), with v of the half step.
///
/// A constant force F then gives exactly the drift F tau / m, and later fields see f like any other
/// force. Decks use BAOAB, which samples positions better and works with constraints.
class LangevinForce final : public Field {
 public:
  struct Settings {
    Group group;
    Axes axes = kAllAxes;
    std::vector<double> taus;              // for each type
    std::vector<double> thermal_energies;  // kT: one for all particles, or one for each
    double dt = 0;
    bool zero_net_noise = false;  // each particle gives up an equal part of the total noise
    std::int64_t count = 0;       // keys the noise, as Tick::count does

    bool operator==(const Settings&) const = default;
    void state(Archive& archive) {
      archive_items(archive, group, axes, taus, thermal_energies, dt, zero_net_noise, count);
    }
  };

  /// `update` brings the settings up to date before each step's forces. `first_forces` may be the
  /// last_forces() of a run that this one continues.
  LangevinForce(Settings settings, std::function<void(Settings&)> update, const Random& random,
                std::vector<Vec3> first_forces = {});

  void prepare(const FieldContext& context) const override;
  FieldSums apply(const FieldContext& context, const Block& block,
                  std::span<Vec3> forces) const override;
  [[nodiscard]] bool uses_velocity() const override { return true; }

  /// The settings with which the forces were last computed.
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Collective. For all particles, in the order of the topology.
  [[nodiscard]] std::vector<Vec3> last_forces(const Domain& domain) const;

  /// The rate at which the last forces do work on a block, at its present velocities.
  [[nodiscard]] double power(const Block& block) const;

 private:
  /// Puts the random forces into forces_, and returns their sum.
  VectorMean draw_noise(const FieldContext& context, const Block& block) const;

  std::function<void(Settings&)> update_;
  Random random_;
  mutable Settings settings_;
  // The half step's velocities are gone once the step has ended. So its forces are kept, and a
  // second computation between steps gives them again.
  mutable std::vector<Buffer<Vec3>> forces_;          // for each block
  mutable std::optional<std::uint32_t> arrangement_;  // that they are for
  mutable std::vector<Vec3> first_forces_;
  mutable bool repeats_ = false;
  mutable Vec3 mean_noise_;
};

}  // namespace loup
