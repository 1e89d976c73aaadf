#pragma once

#include <span>
#include <vector>

#include "forces/force_sums.hpp"
#include "particles/block.hpp"

namespace loup {

/// A kind of force between particles, such as pairs or bonds. Forces keeps a list of them, and
/// makes each of these calls for all terms in turn.
class ForceTerm {
 public:
  virtual ~ForceTerm() = default;

  /// Comes once the particles have moved. It may send messages, which travel while others compute.
  virtual void start() {}

  /// Does all that needs more than one block. With `measure`, report() is going to follow.
  virtual void compute(bool measure) = 0;

  /// Adds its forces on the particles of a block to `forces`. Threads call it side by side.
  virtual void collect(const Block& block, std::span<Vec3> forces) const = 0;

  /// Whether collect() replaces `forces` instead, which saves a pass. Such a term must be the
  /// first.
  [[nodiscard]] virtual bool overwrites() const { return false; }

  /// Lets report() follow a compute() that did not measure. It must change no force.
  virtual void measure() {}

  /// Enters its energy and virial. Collective.
  virtual void report(ForceMeasures& measures) const = 0;
};

}  // namespace loup
