#pragma once

#include <memory>

#include "dynamics/integrators/integrator.hpp"

namespace loup {

/// An integrator that goes downhill in energy. It leaves the particles' velocities alone.
class Minimizer : public Integrator {
 public:
  using Integrator::Integrator;

  void configure() final { settings_ = method.minimizer.value_or(MinimizerSettings()); }
  void step(const Tick& tick) final;
  [[nodiscard]] bool has_converged() const final { return has_converged_; }
  [[nodiscard]] double residual_force() const final;

 protected:
  /// Stands in for a force that has overflowed, as that between two particles on one spot does.
  static constexpr double kOverlapForce = 1e30;

  /// Moves the particles once, by the forces as they are. Returns true, and moves nothing, if those
  /// are within the tolerance.
  virtual bool iterate(const Tick& tick) = 0;

  // A box that relaxes is treated as one more particle, which counts once for each real one. Its
  // position is the strain times their spacing.
  [[nodiscard]] double particles() const { return static_cast<double>(domain.topology().size()); }
  [[nodiscard]] double spacing() const;
  [[nodiscard]] Vec3 force_on(const BoxRelaxation& box) const;

  MinimizerSettings settings_;

 private:
  bool has_converged_ = false;
};

/// The table of styles is in minimizer.cpp.
std::unique_ptr<Integrator> make_minimizer(std::string_view style, const Mechanics& mechanics);

std::unique_ptr<Integrator> make_fire(const Mechanics& mechanics);

}  // namespace loup
