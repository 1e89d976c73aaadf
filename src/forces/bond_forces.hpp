#pragma once

#include <span>
#include <vector>

#include "forces/far_partners.hpp"
#include "forces/force_sums.hpp"
#include "neighbors/domain.hpp"
#include "potentials/bond_styles.hpp"
#include "system/bond_graph.hpp"

namespace loup {

struct BondMeasures {
  ForceSums sums;
  double mean_length = 0;

  BondMeasures& operator+=(const BondMeasures& other) {
    sums += other.sums;
    mean_length += other.mean_length;
    return *this;
  }
};

/// Bond forces, in double precision and between nearest images. Each end of a bond computes its
/// own force, so a block writes only to its own particles, and a bond may be of any length.
class BondForces {
 public:
  /// `coeffs` has one entry for each bond type. The domain must still be in its start state.
  BondForces(Domain& domain, std::vector<BondCoeff> coeffs);

  [[nodiscard]] bool empty() const { return graph_.empty(); }

  /// The length of each bond of the topology as its style takes it; 0 for one that has no force.
  [[nodiscard]] std::vector<double> lengths() const;

  /// These two come before each round of add(). Between them, positions travel between ranks.
  void send_positions();
  void await_positions() { far_partners_.finish(); }

  /// Throws a RunError that names a broken bond. `measures` may be null.
  void add(const Block& block, std::span<Vec3> forces, BondMeasures* measures);

  /// The forces must be up to date.
  void add_shares(SharesByBlock& shares) const;

 private:
  struct Spring {
    double length;
    std::int64_t type;
  };
  struct End {
    const Vec3* partner;
    Spring spring;
    std::size_t particle;  // in the block
  };
  struct alignas(64) List {
    std::vector<End> ends;
    std::vector<FarPartners::End> far_ends;
  };

  void require_room() const;
  void list_ends(const Block& block);
  [[noreturn]] void report_break(const Block& block, const End& end, double distance) const;

  const Domain& domain_;
  std::vector<BondCoeff> coeffs_;
  std::vector<BondStyle> styles_;  // for each type
  std::vector<Spring> springs_;
  double longest_ = 0;  // of their lengths
  BondGraph graph_;
  std::vector<List> lists_;        // for each block
  std::uint32_t arrangement_ = 0;  // that they are for
  FarPartners far_partners_;
};

}  // namespace loup
