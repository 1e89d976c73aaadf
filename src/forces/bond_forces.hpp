#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "forces/bond_loop.hpp"
#include "forces/far_partners.hpp"
#include "forces/force_term.hpp"
#include "particles/domain.hpp"
#include "potentials/bond_kernels.hpp"
#include "potentials/bonded_style.hpp"
#include "system/bond_graph.hpp"

namespace loup {

/// One end of a bond that cannot stretch beyond a limit.
struct FiniteBond {
  std::size_t particle;  // in the block
  Vec3 apart;            // from its partner
  double limit;
};

/// Bond forces, in double precision and between nearest images. A bond within a block is computed
/// once. One between two blocks is computed by both, so a block writes only to its own particles,
/// and a bond may be of any length.
class BondForces final : public ForceTerm {
 public:
  /// `coeffs` has one entry for each bond type. The domain must still be in its start state.
  BondForces(Domain& domain, std::vector<BondedCoeff> coeffs, const SimdTarget& target);

  [[nodiscard]] bool empty() const { return springs_ == 0; }

  /// The length parameter of one of this rank's bonds, as its style defines it; 0 without a force.
  [[nodiscard]] double length_of(std::size_t bond) const;

  [[nodiscard]] double longest() const { return longest_; }

  void prepare() override;
  /// Throws a RunError that names a broken bond.
  void compute(Block& block, int thread, Wanted wanted) override;
  void collect(const Block& block, std::span<Vec3> forces, bool is_first) override;
  void report(ForceMeasures& all) const override;

  /// For these three, the forces must be up to date.
  void add_shares(SharesByBlock& shares) override;
  [[nodiscard]] double mean_length() const;
  [[nodiscard]] std::vector<FiniteBond> finite_bonds(const Block& block) const;

 private:
  /// The bonds of all types that share a kernel, or those of one type that has none.
  struct UsedStyle {
    std::string_view name;
    const BondKernel* kernel;
    std::optional<Curve> curve;  // in place of the kernel
    const BondValues* common;    // null unless all its bonds have the same values

    void find_forces(BondBatch& batch) const;
    [[nodiscard]] double energy(const BondValues& values, double r2) const;
    [[nodiscard]] bool is_finite() const { return kernel != nullptr && kernel->is_finite; }
  };
  struct alignas(64) List {
    std::vector<ListedBond> bonds;       // style by style, each with its padding
    std::vector<std::size_t> ends;       // of each used style's, before the padding
    std::vector<BondValues> own_values;  // of the bonds that have a length of their own
    std::vector<FarPartners::End> far_ends;
    std::uint32_t arrangement = 0;  // of the domain, when it was made
    Buffer<Vec3> forces;
    BondMeasures measures;
  };

  [[nodiscard]] bool is_spring(std::int64_t type) const {
    return type < std::ssize(styles_) && styles_[type] != nullptr;
  }
  void measure_start_lengths();
  void require_room() const;
  void carry_bonds();
  void introduce_far_partners();
  /// Calls `visit(k, place of the link in its column, place of the partner)` for the bonds of one
  /// style that a block lists, in order.
  template <class Visit>
  void for_each_listed(const Block& block, const UsedStyle* style, const Visit& visit) const;
  void list_bonds(const Block& block);

  /// Calls `visit(style, first bond, separations, batch)`, with the forces in the batch.
  template <class Visit>
  void for_each_batch(const Block& block, const Visit& visit) const;
  /// Calls `visit(style, bond, separation, its square, force over distance)`.
  template <class Visit>
  void for_each_bond(const Block& block, const Visit& visit) const;
  [[nodiscard]] Vec3 reach() const;
  void require_whole(const Block& block) const;

  const Domain& domain_;
  BondLoop loop_;
  std::vector<BondedCoeff> coeffs_;
  std::vector<const UsedStyle*> styles_;  // for each type; null if it has no force
  std::vector<BondValues> values_;        // likewise
  std::vector<UsedStyle> used_styles_;
  // Of each of this rank's bonds; null if every type has a length.
  std::shared_ptr<const std::vector<double>> start_lengths_;
  std::size_t link_column_ = 0;
  std::size_t length_column_ = 0;
  std::size_t springs_ = 0;        // the bonds that have a force
  double longest_ = 0;             // of their lengths
  std::vector<List> lists_;        // for each block
  std::uint32_t arrangement_ = 0;  // that they are for
  FarPartners far_partners_;
  PerThread<AlignedBuffer<double>> quads_;  // the forces on a block, while they are summed
};

}  // namespace loup
