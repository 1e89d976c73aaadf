#pragma once

#include <span>
#include <vector>

#include "observables/analysis.hpp"

namespace loup {

/// How far particles have moved since the first sample. Motion that only follows a changing box
/// does not count, so a barostat adds no noise that grows with the distance from the origin.
class Displacements {
 public:
  /// With the option `remove_drift`, which subtracts the motion of the system's centre of mass.
  explicit Displacements(Options& options) : removes_drift_(options.flag("remove_drift", true)) {}

  [[nodiscard]] Needs needs() const {
    return {.positions = true, .images = true, .mass_ratios = removes_drift_};
  }

  /// One number for each axis of each member.
  std::span<const double> update(const Sample& sample, std::span<const std::uint32_t> members,
                                 Team& team);

  void state(Archive& archive);

 private:
  bool removes_drift_;
  std::vector<Vec3> scaled_;  // the last positions, unwrapped, in units of the periodic edges
  std::vector<double> moved_;
};

/// The mean of `of(particle)` over all particles, weighted by mass.
template <class Vector>
Vec3 mass_weighted(const Sample& sample, Team& team, const Vector& of) {
  const std::size_t count = sample.topology.size();
  const auto mass = team.sum_pieces<double>(count, [&](std::size_t p) { return sample.mass(p); });
  return team.sum_pieces<Vec3>(count, [&](std::size_t p) { return sample.mass(p) * of(p); }) *
         (1 / mass);
}

}  // namespace loup
