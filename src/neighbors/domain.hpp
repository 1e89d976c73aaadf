#pragma once

#include <memory>
#include <vector>

#include "core/state.hpp"
#include "neighbors/block.hpp"
#include "neighbors/clusters.hpp"
#include "neighbors/grid.hpp"
#include "parallel/team.hpp"
#include "system/system.hpp"

namespace loup {

/// The particles of a run, held in blocks. Until the first sort() a block is just a run of ids,
/// which is all that a system without pair forces needs.
class Domain : public Stateful {
 public:
  Domain(System system, Team& team, StateRegistry& registry);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] Team& team() const { return team_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }

  /// Whoever changes the box moves the particles with it, and notes their movement afterwards.
  void set_box(const Box& box) { box_ = box; }

  /// The box at the last sort, which the references and the grid belong to.
  [[nodiscard]] const Box& sorted_box() const { return history_.sorted; }

  /// By how much of its present length a separation can have been longer in the sorted box.
  [[nodiscard]] double shrinkage() const;

  /// Where a particle is held, until the next sort.
  struct Place {
    Block* block;
    std::size_t k;

    [[nodiscard]] Vec3& position() const { return block->position[k]; }
    [[nodiscard]] Vec3& velocity() const { return block->velocity[k]; }
  };

  /// From now on, place() and separation() work. They take places in the topology.
  void track_places();
  [[nodiscard]] const Place& place(std::int64_t index) const { return places_[index]; }
  [[nodiscard]] Vec3 separation(std::int64_t a, std::int64_t b) const {
    return box_.nearest_image(place(a).position() - place(b).position());
  }

  /// Rises whenever the particles change places.
  [[nodiscard]] std::int64_t arrangement() const { return arrangement_; }

  /// Null if the cell is empty.
  [[nodiscard]] Block* find(const Cell& cell) const;

  /// Calls `task(block, thread)` in parallel.
  template <class Task>
  void for_each_block(const Task& task) const {
    team_.for_each(shares_, [&](std::size_t slot, int thread) { task(*blocks_[slot], thread); });
  }

  /// The sum of `term(block, thread)`, the same for any number of threads.
  template <class Sum, class Term>
  [[nodiscard]] Sum sum_blocks(const Term& term) const {
    return team_.sum<Sum>(
        shares_, [&](std::size_t slot, int thread) { return term(*blocks_[slot], thread); });
  }

  /// Wraps the particles, moves each to the block of its cell, and forms clusters.
  /// It chooses a new grid first if the system has spread out or condensed since the last one.
  void sort(const GridGoals& goals, std::size_t cluster_size, double lead);

  /// Wraps a particle's position, or throws a RunError that names it.
  void wrap(std::int64_t index, Vec3& position, Image& image) const;

  void state(Archive& archive) override;

 private:
  struct Move;

  /// What the box was, if it has changed.
  struct BoxHistory : Stateful {
    using Stateful::Stateful;
    void state(Archive& archive) override;

    Box sorted;
    Vec3 grid_edges;  // when the grid was chosen
  };

  [[nodiscard]] bool fit_grid_to_box();
  void note_arrangement();

  [[nodiscard]] double population() const;
  [[nodiscard]] std::vector<Vec3> sample_positions() const;
  [[noreturn]] void report_runaway(std::int64_t index, const Vec3& position) const;
  void send_leavers(Block& block, Move& move, bool all_leave) const;
  void route(std::vector<Move>& moves, bool all_leave);
  void share_blocks(const std::vector<double>& costs);
  void share_blocks_by_size();

  Topology topology_;
  Box box_;
  BoxHistory history_;
  Team& team_;
  Grid grid_;
  double grid_population_ = 0;                  // when the grid was chosen; 0 before the first
  std::vector<std::unique_ptr<Block>> blocks_;  // in order of their cells
  std::vector<Cell> cells_;                     // theirs, side by side for a quick search
  Shares shares_;
  std::vector<Place> places_;
  std::int64_t arrangement_ = 0;

  struct Workspace {
    Buffer<Particle> particles;
    ClusterSorter sorter;
  };
  PerThread<Workspace> workspaces_;
};

}  // namespace loup
