#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "core/state.hpp"
#include "neighbors/exclusions.hpp"
#include "neighbors/halo.hpp"
#include "neighbors/search.hpp"
#include "neighbors/skin.hpp"
#include "particles/domain.hpp"

namespace loup {

/// What the user may tune. They change the order of sums, and so the bits, but not the physics.
struct NeighborSettings {
  double skin = 0;
  double block_size = 0;     // the most particles that a typical block should hold
  bool adapts_skin = false;  // if so, `skin` is only that of the first build
};

double default_block_size(std::size_t particles);

/// `sigma` is the size of the particles.
NeighborSettings default_neighbor_settings(const System& system, double cutoff, double sigma);

/// What the grid of blocks is chosen for.
GridGoals grid_goals(double cutoff, double sigma, const NeighborSettings& settings);

/// Keeps the pair lists of all blocks complete as the particles move.
class Neighbors : public Stateful {
 public:
  /// What the pair forces need of the lists.
  struct Needs {
    SizeClasses classes;
    double sigma;  // the smallest length that forces must resolve
    bool allows_rows;
    ExclusionRule excluded;
    bool diameters = false;
  };

  /// What the movement since the last build calls for, in rising order of urgency.
  enum class Alarm {
    kNone,
    kStale,  // two particles can have crossed the skin between them
    kThrown  // and one has moved so far that the system may have blown up
  };

  Neighbors(Domain& domain, const SearchKernels& kernels, Needs needs,
            const NeighborSettings& settings, StateRegistry& registry);

  [[nodiscard]] const SearchRanges& ranges() const { return ranges_; }
  [[nodiscard]] const SearchKernels& kernels() const { return kernels_; }
  [[nodiscard]] Halo& halo() { return halo_; }

  /// Whether the lists hold all pairs within `range`, and lack just those that `excluded` names.
  [[nodiscard]] bool hold_pairs(double range, const ExclusionRule& excluded) const;

  /// Whether the velocities say where the particles are going, so that the lists can be built for
  /// places ahead of them.
  void look_ahead(bool does) { looks_ahead_ = does; }

  /// Whoever moves a block's particles calls this afterwards, on the same thread. `dt` is the time
  /// step, or 0 if the velocities say nothing about the move.
  void note_movement(Block& block, double dt);

  /// Comes once in each step, after all its moves. Collective.
  [[nodiscard]] Alarm take_alarm();

  /// A build is sort() and then search(). Collective.
  void sort();
  void search();

  /// Comes once a checkpoint has been loaded, and builds the lists that the saved run had.
  void resume();

  void state(Archive& archive) override;

 private:
  void measure_movement(Block& block) const;
  void list_ghost_copies();
  [[nodiscard]] ListCensus take_census() const;
  /// How far apart two particles in each other's lists can be when they are sorted into cells.
  [[nodiscard]] double reach(double cutoff) const;
  /// The same for the longest cutoff that any particle of the block has.
  [[nodiscard]] double reach_of(const Block& block) const;

  Domain& domain_;
  SearchKernels kernels_;
  SearchRanges ranges_;
  double longest_cutoff_;
  double sigma_;
  double block_size_;
  bool needs_diameters_;
  bool looks_ahead_ = true;
  Skin skin_;
  ExcludedPartners excluded_;
  Halo halo_;
  PerThread<SearchSpace> spaces_;
  std::vector<std::array<std::int64_t, 3>> list_sizes_;  // for each block, as in ListCensus
  std::uint64_t sorted_cluster_size_ = 0;
  // Threads write it only when the lists are stale, so an ordinary step moves no cache line for it.
  alignas(128) std::atomic<Alarm> alarm_{Alarm::kNone};
};

}  // namespace loup
