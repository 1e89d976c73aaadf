#pragma once

#include <functional>
#include <span>

#include "forces/force_sums.hpp"
#include "particles/domain.hpp"

namespace loup {

/// A kind of force between particles, such as pairs or bonds. Forces keeps a list of them, and
/// makes each of these calls for all terms in turn.
class ForceTerm {
 public:
  using BlockTask = std::function<void(Block& block, int thread)>;

  virtual ~ForceTerm() = default;

  /// Comes on the leading thread, once the particles have moved. Collective.
  virtual void prepare() {}

  /// Calls `task` for all blocks. All terms share one loop, and the first of them runs it.
  virtual void run_loop(const Domain& domain, const BlockTask& task) {
    domain.for_each_block(task);
  }

  /// Computes what it needs of a block, and keeps that. It may read the positions of all blocks.
  virtual void compute(Block& block, int thread, Wanted wanted) = 0;

  /// Adds its forces on the particles of a block to `forces`, or with `is_first` replaces these. It
  /// comes after the loop, when other blocks may already be moving on.
  virtual void collect(const Block& block, std::span<Vec3> forces, bool is_first) = 0;

  /// Enters what the last loop has measured. Collective.
  virtual void report(ForceMeasures& measures) const = 0;

  /// Gives each particle its part of the energy and the virial. Collective.
  virtual void add_shares(SharesByBlock& shares) = 0;
};

}  // namespace loup
