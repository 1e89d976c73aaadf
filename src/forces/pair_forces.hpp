#pragma once

#include <memory>
#include <span>

#include "forces/force_sums.hpp"
#include "neighbors/neighbors.hpp"
#include "parallel/simd.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// What the pairs beyond the cutoff add in a uniform fluid, times the volume.
ForceSums tail_times_volume(const PairModel& model, const Domain& domain);

/// Pair forces, block by block. Each block writes to its own buffer, for its ghosts too, and the
/// owners collect from there in a fixed order. So any thread may take any block.
class PairForces {
 public:
  static std::unique_ptr<PairForces> make(const PairModel& model, const Domain& domain,
                                          Neighbors& neighbors, const SimdTarget& target,
                                          bool double_precision);
  virtual ~PairForces() = default;

  /// Computes the forces and, if asked to, the measures.
  void compute(bool measure);

  /// Writes the total force on each particle of a block.
  virtual void collect(const Block& block, std::span<Vec3> forces) const = 0;

  /// As last measured, with the tail correction.
  [[nodiscard]] const PairMeasures& measures() const { return measures_; }

 protected:
  PairForces(const PairModel& model, const Domain& domain);

  const Domain& domain_;

 private:
  virtual PairMeasures run(bool measure) = 0;

  ForceSums tail_times_volume_;
  PairMeasures measures_;
};

}  // namespace loup
