#pragma once

#include <cmath>
#include <memory>
#include <span>

#include "dynamics/integrators/integrator.hpp"

namespace loup {

/// An integrator that goes downhill in energy. It leaves the particles' velocities alone.
class Minimizer : public Integrator {
 public:
  using Integrator::Integrator;

  void configure() final { settings_ = method.minimizer.value_or(MinimizerSettings()); }
  [[nodiscard]] bool has_converged() const final { return has_converged_; }
  [[nodiscard]] double residual_force() const final;

 protected:
  /// Stands in for a force that has overflowed, as that between two particles on one spot does.
  static constexpr double kOverlapForce = 1e30;

  /// The force on particle `k`, or if that is not a number, a huge one in a random direction.
  [[nodiscard]] Vec3 finite(const Vec3& force, const Block& block, std::size_t k,
                            std::int64_t count) const {
    return std::isfinite(dot(force, force)) ? force : overlap_force(block.index[k], count);
  }

  /// The fraction of `move` that one end of a FENE bond may make without knowing the other end's
  /// move. The bond then grows by at most half of the way to its limit.
  static double allowed_part(const Vec3& move, const FiniteBond& bond);

  /// Stretches the box alone, by at most `most` of each strain, and returns the map for the
  /// particles. Throws a RunError once it is so far from `first_edges` that no minimum is in sight.
  AffineMap stretch_box(const BoxRelaxation& relaxation, Triangular strain, double most,
                        const Vec3& first_edges);

  // A box that relaxes is treated as one more particle, which counts once for each real one. Its
  // position is the strain times their spacing.
  [[nodiscard]] double particles() const { return static_cast<double>(domain.topology().size()); }
  [[nodiscard]] double spacing() const;
  [[nodiscard]] Triangular force_on(const BoxRelaxation& box) const;

  MinimizerSettings settings_;
  bool has_converged_ = false;

 private:
  [[nodiscard]] Vec3 overlap_force(std::int64_t index, std::int64_t count) const;
};

struct MinimizerStyle {
  std::string_view name;
  std::unique_ptr<Integrator> (*make)(const Mechanics& mechanics);
  int vectors;  // that it keeps for each particle
};

/// The first is the default. The table is in minimizer.cpp.
std::span<const MinimizerStyle> minimizer_styles();
const MinimizerStyle& find_minimizer_style(std::string_view name);

std::unique_ptr<Integrator> make_fire(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_conjugate_gradients(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_steepest_descent(const Mechanics& mechanics);
std::unique_ptr<Integrator> make_lbfgs(const Mechanics& mechanics);

/// For a method with a deformation: each of its steps strains, and then minimises in that style.
std::unique_ptr<Integrator> make_quasistatic(const Mechanics& mechanics,
                                             const MinimizerSettings& settings);

/// The steps that L-BFGS remembers.
inline constexpr int kLbfgsMemory = 6;

}  // namespace loup
