#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/state.hpp"
#include "core/units.hpp"
#include "forces/bond_forces.hpp"
#include "forces/field.hpp"
#include "forces/pair_forces.hpp"

namespace loup {

/// The sum of all forces on the particles: each term, and then each field.
class Forces : public Stateful {
 public:
  /// Fields read `tick` whenever they are computed, so its owner keeps it up to date. It and
  /// `target` must outlive this.
  Forces(Domain& domain, const BondedCoeffs& bonded, const Units& units, const Tick& tick,
         const SimdTarget& target, StateRegistry& registry);

  /// Null for no pair forces. A compute() must follow either of these.
  void set_pair(std::unique_ptr<PairForces> pair, const ExclusionRule& excluded);
  void set_fields(Fields fields);

  /// Energy and virial cost extra, so they are measured only on the steps that need them.
  /// The velocities are those of `lag` earlier, which matters to drag.
  void compute(Wanted wanted, double lag);

  /// Finds the energy and virial after a compute() that did not measure them. It changes no force.
  void measure();

  /// The force on each particle of a block. It stays valid until this thread asks again.
  std::span<const Vec3> on(const Block& block, int thread) {
    return fields_.empty() ? only_terms_on(block, thread) : totals_[block.slot].forces;
  }

  [[nodiscard]] const ForceMeasures& measures() const { return measures_; }
  /// Null if there are no pair forces.
  [[nodiscard]] PairForces* pair() const { return pair_.get(); }
  [[nodiscard]] const BondForces& bonds() const { return bonds_; }
  [[nodiscard]] const SimdTarget& target() const { return target_; }

  /// Each particle's part of the energy and virial. Collective.
  SharesByBlock shares_by_block(const Interactions& chosen);

  [[nodiscard]] bool uses_velocity() const;

  /// With fields, the forces are saved, because a field may depend on what is gone once the step
  /// has ended, such as the velocities of its middle. The first compute() after loading brings them
  /// back.
  void state(Archive& archive) override;

 private:
  struct alignas(64) Totals {
    Buffer<Vec3> forces;
    std::vector<FieldSums> fields;
  };

  [[nodiscard]] bool never_change() const { return has_constant_fields_ && terms_.empty(); }
  [[nodiscard]] std::vector<ForceTerm*> terms_of(const Interactions& chosen);
  void compute_terms(Wanted wanted);
  void collect_terms(const Block& block, std::span<Vec3> forces) const;
  std::span<const Vec3> only_terms_on(const Block& block, int thread);
  void fit_totals();
  void restore_loaded();
  void add_up(double lag);
  void add_up_later_rounds(double lag);
  void apply_fields(const FieldContext& context, const Block& block, std::size_t round);
  void gather_measures(Wanted wanted);
  [[nodiscard]] Vec3 mean_force(const Group& group) const;

  Domain& domain_;
  const Tick& tick_;
  const SimdTarget& target_;
  std::vector<double> masses_;
  std::unique_ptr<PairForces> pair_;
  std::unique_ptr<ForceTerm> weighted_pairs_;
  BondForces bonds_;
  std::unique_ptr<ForceTerm> angles_, dihedrals_;
  std::vector<ForceTerm*> terms_;  // those of the above that act
  Fields fields_;
  bool has_constant_fields_ = true;
  std::vector<std::size_t> rounds_{0, 0};     // the bounds, in fields_, of each loop over blocks
  std::vector<Totals> totals_;                // for each block, if there are fields
  PerThread<Buffer<Vec3>> scratch_;           // without them, forces need not leave the cache
  std::optional<std::uint32_t> arrangement_;  // that totals_ has the sizes for
  bool has_loaded_ = false;
  std::vector<Vec3> loaded_;  // a slice
  ForceMeasures measures_;
};

}  // namespace loup
