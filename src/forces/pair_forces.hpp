#pragma once

#include <memory>
#include <span>

#include "forces/force_term.hpp"
#include "neighbors/neighbors.hpp"
#include "parallel/simd.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// What the pairs beyond the cutoff add in a uniform fluid, times the volume. Collective.
ForceSums tail_times_volume(const PairModel& model, const Domain& domain);

/// Pair forces, block by block. Each block writes to its own buffer, for its ghosts too, and the
/// owners collect from there in a fixed order. So any thread may take any block.
class PairForces : public ForceTerm {
 public:
  static std::unique_ptr<PairForces> make(const PairModel& model, const Domain& domain,
                                          Neighbors& neighbors, const SimdTarget& target,
                                          bool double_precision);

  void compute(bool measure) final;
  [[nodiscard]] bool overwrites() const final { return true; }
  void measure() final { compute(true); }
  /// It includes the tail correction.
  void report(ForceMeasures& measures) const final { measures.pair = measures_; }

 protected:
  PairForces(const PairModel& model, const Domain& domain);

  const Domain& domain_;

 private:
  virtual PairMeasures run(bool measure) = 0;

  ForceSums tail_times_volume_;
  PairMeasures measures_;
};

}  // namespace loup
