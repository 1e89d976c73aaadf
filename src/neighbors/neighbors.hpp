#pragma once

#include <cstdint>

#include "core/state.hpp"
#include "neighbors/exclusions.hpp"
#include "neighbors/halo.hpp"
#include "neighbors/search.hpp"
#include "particles/domain.hpp"

namespace loup {

/// What the user may tune. Both change the order of sums, and so the bits, but not the physics.
struct NeighborSettings {
  double skin = 0;
  double block_size = 0;  // the most particles that a typical block should hold
};

double default_block_size(std::size_t particles);

/// `sigma` is the size of the particles.
NeighborSettings default_neighbor_settings(const System& system, double cutoff, double sigma);

/// What the grid of blocks is chosen for.
GridGoals grid_goals(double cutoff, double sigma, const NeighborSettings& settings);

/// Keeps the pair lists of all blocks complete as the particles move.
class Neighbors : public Stateful {
 public:
  /// `sigma` is the smallest length that forces must resolve.
  Neighbors(Domain& domain, const SearchKernels& kernels, double cutoff, double sigma,
            const NeighborSettings& settings, ExclusionRule excluded, StateRegistry& registry);

  [[nodiscard]] const ListRange& range() const { return range_; }
  [[nodiscard]] std::size_t cluster_size() const { return kernels_.cluster_size; }

  [[nodiscard]] Halo& halo() { return halo_; }

  /// Whoever moves a block's particles calls this afterwards, on the same thread.
  void note_movement(Block& block, int thread);

  /// The farthest that any particle on any rank has moved since the last build; infinite after a
  /// blow-up.
  [[nodiscard]] double take_movement();

  /// Whether two particles that have each moved so far can have crossed the skin between them,
  /// with the help of a shrinking box.
  [[nodiscard]] bool is_stale(double movement) const {
    return 2 * movement + range_.cutoff * domain_.shrinkage() > range_.skin;
  }

  /// A build is sort() and then search().
  void sort();
  void search();

  /// After loading, builds the lists that the saved run had.
  void state(Archive& archive) override;

 private:
  void measure_movement(Block& block) const;
  void list_ghost_copies();

  Domain& domain_;
  SearchKernels kernels_;
  ListRange range_;
  GridGoals goals_;
  Exclusions exclusions_;
  Halo halo_;
  PerThread<SearchSpace> spaces_;
  PerThread<double> moved2_;
};

}  // namespace loup
