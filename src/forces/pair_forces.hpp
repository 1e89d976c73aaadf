#pragma once

#include <memory>
#include <optional>
#include <span>

#include "forces/force_term.hpp"
#include "forces/pair_table.hpp"
#include "forces/tail.hpp"
#include "neighbors/neighbors.hpp"
#include "parallel/simd.hpp"
#include "potentials/pair_model.hpp"

namespace loup {

/// Pair forces, block by block. Each block writes to its own buffer, for its ghosts too, and the
/// owners collect from there in a fixed order. So any thread may take any block.
class PairForces : public ForceTerm {
 public:
  static std::unique_ptr<PairForces> make(const PairModel& model, const PairLayout& layout,
                                          const Domain& domain, Neighbors& neighbors,
                                          const SimdTarget& target, bool double_precision);

  /// Goes on with other parameters, whose cutoffs the lists must cover.
  void change_model(PairModel model);
  [[nodiscard]] const PairModel& model() const { return model_; }

  /// What the tail correction adds to the energy.
  [[nodiscard]] double tail_energy() const;

  /// It includes the tail correction.
  void report(ForceMeasures& measures) const final;

 protected:
  PairForces(const PairModel& model, const Domain& domain);

  const Domain& domain_;
  PairModel model_;

 private:
  /// Follows a change of model_.
  virtual void take_model() = 0;
  /// What the last loop has measured in one block.
  [[nodiscard]] virtual PairMeasures measures_of(std::size_t slot) const = 0;

  std::optional<TailCorrection> tail_;
  ForceSums tail_times_volume_;
};

}  // namespace loup
