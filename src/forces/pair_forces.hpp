#pragma once

#include <memory>
#include <span>

#include "forces/force_term.hpp"
#include "forces/pair_table.hpp"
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
  static std::unique_ptr<PairForces> make(const PairModel& model, const PairLayout& layout,
                                          const Domain& domain, Neighbors& neighbors,
                                          const SimdTarget& target, bool double_precision);

  /// It includes the tail correction.
  void report(ForceMeasures& measures) const final;

 protected:
  PairForces(const PairModel& model, const Domain& domain);

  const Domain& domain_;

 private:
  /// What the last loop has measured in one block.
  [[nodiscard]] virtual PairMeasures measures_of(std::size_t slot) const = 0;

  ForceSums tail_times_volume_;
};

}  // namespace loup
