#pragma once

#include <optional>
#include <vector>

#include "core/units.hpp"
#include "dynamics/streaming.hpp"
#include "particles/members.hpp"

namespace loup {

struct Heat {
  double temperature = 0;
  double particles = 0;
  double freedom = 0;
  Tensor tensor{};  // of mass * v v^T
};

/// The part of a particle's velocity that does not count as heat.
struct Bias {
  Vec3 velocity;
  Axes is_whole{};  // the axes along which that is all of it, whatever it may become
};

/// The temperature of a part of the motion. Unlike the engine's own, it counts pinned and frozen
/// particles too. Every type must have a mass, and the functions that take a domain are collective.
struct Thermometer {
  Group group;  // it may follow a region
  Axes axes = kAllAxes;
  Streaming streaming;                 // a profile is that of the group, in all space
  std::optional<double> lost_freedom;  // by default one for each dimension

  /// Those that fitting the profile takes, beside `lost_freedom`.
  double profile_freedom = 0;

  /// The degrees of freedom of so many particles.
  [[nodiscard]] double freedom(double particles, int dimension) const;

  [[nodiscard]] Heat measure(const Domain& domain, const Units& units) const;

  /// The particles and the temperature of each bin of a profile.
  [[nodiscard]] std::vector<Heat> measure_bins(const Domain& domain, const Units& units) const;

  /// An array of rows. It is 0 for particles that can never be in the group, unless `for_all`.
  [[nodiscard]] std::vector<Bias> biases(const Domain& domain, bool for_all = false) const;
};

}  // namespace loup
