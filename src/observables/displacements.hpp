#pragma once

#include <span>
#include <vector>

#include "observables/analysis.hpp"
#include "observables/member_slice.hpp"

namespace loup {

/// How far particles have moved since the first sample. Motion that only follows a changing box
/// does not count. So a barostat adds no noise that grows with the distance from the origin, and
/// under shear it gives the non-affine displacements.
class Displacements {
 public:
  /// With the option `remove_drift`, which subtracts the motion of the system's centre of mass.
  Displacements(Options& options, const AnalysisSetup& setup)
      : removes_drift_(options.flag("remove_drift", true)),
        members_(setup.group, setup.topology.size()),
        dimension_(setup.box.dimension) {}

  [[nodiscard]] Needs needs() const {
    return {.positions = true, .images = true, .mass_ratios = removes_drift_};
  }
  [[nodiscard]] const MemberSlice& members() const { return members_; }

  /// One number for each axis of each member in this rank's slice. Collective.
  std::span<const double> update(const Sample& sample, Team& team);

  void state(Archive& archive);

 private:
  bool removes_drift_;
  MemberSlice members_;
  int dimension_;
  std::vector<Vec3> scaled_;  // the last positions, unwrapped, in units of the unflipped cell
  Vec3 tilt_;                 // of that cell
  std::vector<double> moved_;
};

/// The mean of a vector over all particles, weighted by mass, from the slices of it. Collective.
Vec3 mass_weighted(const Topology& topology, std::span<const Vec3> slice, Team& team);

}  // namespace loup
