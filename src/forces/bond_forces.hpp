#pragma once

#include <memory>
#include <span>
#include <vector>

#include "forces/far_partners.hpp"
#include "forces/force_term.hpp"
#include "particles/domain.hpp"
#include "potentials/bond_styles.hpp"
#include "system/bond_graph.hpp"

namespace loup {

/// One end of a bond that cannot stretch beyond a limit.
struct FiniteBond {
  std::size_t particle;  // in the block
  Vec3 apart;            // from its partner
  double limit;
};

/// Bond forces, in double precision and between nearest images. Each end of a bond computes its
/// own force, so a block writes only to its own particles, and a bond may be of any length.
class BondForces final : public ForceTerm {
 public:
  /// `coeffs` has one entry for each bond type. The domain must still be in its start state.
  BondForces(Domain& domain, std::vector<BondCoeff> coeffs);

  [[nodiscard]] bool empty() const { return springs_ == 0; }

  /// The length parameter of one of this rank's bonds, as its style defines it; 0 without a force.
  [[nodiscard]] double length_of(std::size_t bond) const;

  [[nodiscard]] double longest() const { return longest_; }

  /// Between these two, the positions of partners travel between ranks.
  void start() override;
  void compute(bool /*measure*/) override { far_partners_.finish(); }

  /// Throws a RunError that names a broken bond.
  void collect(const Block& block, std::span<Vec3> forces) const override;
  void report(ForceMeasures& all) const override { all.bonds = measures(); }

  /// For these three, the forces must be up to date.
  [[nodiscard]] BondMeasures measures() const;
  void add_shares(SharesByBlock& shares) const;
  [[nodiscard]] std::vector<FiniteBond> finite_bonds(const Block& block) const;  // by particle

 private:
  struct End {
    const Vec3* partner;
    double length;
    std::uint32_t type;
    std::uint32_t particle;  // in the block
  };
  struct alignas(64) List {
    std::vector<End> ends;  // by particle, and then in the order of the bonds
    std::vector<FarPartners::End> far_ends;
  };

  [[nodiscard]] bool is_spring(std::int64_t type) const {
    return type < std::ssize(styles_) && styles_[type].energy != nullptr;
  }
  void measure_start_lengths();
  void require_room() const;
  void carry_bonds();
  /// Calls `visit(k, link, length)` for the ends of springs in a block, in the order of List::ends.
  template <class Visit>
  void for_each_spring(const Block& block, const Visit& visit) const;
  void list_ends(const Block& block);

  /// Calls `visit(end, separation, its square, force over distance)`.
  template <class Visit>
  void for_each_end(const Block& block, const Visit& visit) const;
  [[nodiscard]] double energy(const End& end, double r2) const {
    return styles_[end.type].energy(coeffs_[end.type], end.length, r2);
  }
  [[noreturn]] void report_break(const Block& block, const End& end, double distance,
                                 std::string_view fault) const;

  const Domain& domain_;
  std::vector<BondCoeff> coeffs_;
  std::vector<BondStyle> styles_;  // for each type
  // Of each of this rank's bonds; null if every type has a length.
  std::shared_ptr<const std::vector<double>> start_lengths_;
  std::size_t link_column_ = 0;
  std::size_t length_column_ = 0;
  std::size_t springs_ = 0;        // the bonds that have a force
  double longest_ = 0;             // of their lengths
  std::vector<List> lists_;        // for each block
  std::uint32_t arrangement_ = 0;  // that they are for
  FarPartners far_partners_;
};

}  // namespace loup
