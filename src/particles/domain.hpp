#pragma once

#include <bit>
#include <functional>
#include <memory>
#include <vector>

#include "core/interruption.hpp"
#include "core/state.hpp"
#include "parallel/pace.hpp"
#include "parallel/team.hpp"
#include "parallel/tree_sum.hpp"
#include "particles/address_book.hpp"
#include "particles/block.hpp"
#include "particles/clusters.hpp"
#include "particles/columns.hpp"
#include "particles/directory.hpp"
#include "particles/grid.hpp"
#include "particles/migration.hpp"
#include "system/system.hpp"

namespace loup {

/// This rank's particles, held in blocks. Until the first sort() a block is just a run of ids,
/// which is all that a system without pair forces needs.
class Domain : public Stateful {
 public:
  /// It copies this rank's slice of the particles. The system's topology must outlive it.
  Domain(const System& system, Team& team, StateRegistry& registry, bool wraps = true);
  Domain(System&& system, Team& team, StateRegistry& registry, bool wraps = true) = delete;

  /// Gives the types that the particles of a block are to have in a copy; -1 leaves one out.
  using Relabel = std::function<void(const Block& block, std::span<std::int32_t> types)>;

  /// Gives further particles for a copy to take along with a block. They may lie anywhere.
  using Add = std::function<std::vector<Particle>(const Block& block)>;

  /// A copy of some particles of another domain, which can be sorted without disturbing that one.
  /// Either function may be empty. Collective.
  Domain(const Domain& source, const Relabel& relabel, StateRegistry& registry,
         const Add& add = {});

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }
  [[nodiscard]] Team& team() const { return team_; }
  [[nodiscard]] const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }

  /// The particles of all ranks. Only in a copy are they not those of the topology.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// An array of **rows** has one for each particle of this rank, block after block. It is valid
  /// until the next sort.
  [[nodiscard]] std::size_t rows() const { return first_rows_.back(); }
  [[nodiscard]] std::size_t first_row(const Block& block) const { return first_rows_[block.slot]; }

  /// Whoever changes the box moves the particles with it, and notes their movement afterwards.
  void set_box(const Box& box);
  void set_flow(const Flow& flow) { box_.flow = flow; }
  /// Gives the box other cell vectors, and the particles the image counts that go with them. A sort
  /// must follow, if there are lists.
  void flip(const Vec3& flips);

  /// The box at the last sort, which the references and the grid belong to.
  [[nodiscard]] const Box& sorted_box() const { return history_.sorted; }

  /// Undoes what the changes of the box since the last sort have done to a separation.
  [[nodiscard]] const Triangular& unstrain() const { return unstrain_; }

  /// At least the largest relative amount by which these changes have shortened any separation. Two
  /// particles may have come closer by this fraction without moving relative to the box.
  [[nodiscard]] double shrinkage() const { return shrinkage_; }

  /// Where a particle is held, until the next sort.
  struct Place {
    Block* block = nullptr;  // null if another rank holds it
    std::uint32_t k = 0;

    [[nodiscard]] Vec3& position() const { return block->position[k]; }
    [[nodiscard]] Vec3& velocity() const { return block->velocity[k]; }
  };

  /// From now on place() works, and so does separation() for what this rank holds. They take places
  /// in the topology.
  void track_places();
  [[nodiscard]] Place place(std::int64_t index) const {
    const auto [slot, k] = addresses_.find(index, blocks_);
    return {slot < blocks_.size() ? blocks_[slot].get() : nullptr, k};
  }
  [[nodiscard]] Vec3 separation(std::int64_t a, std::int64_t b) const {
    return box_.nearest_image(place(a).position() - place(b).position());
  }

  /// A counter that changes whenever particles are reordered or move to other blocks.
  [[nodiscard]] std::uint32_t arrangement() const { return arrangement_; }

  /// What else moves with each particle. See ParticleColumn and carry(). A column changes no other
  /// value, so whoever can read the domain may add one.
  [[nodiscard]] const ColumnTable& columns() const { return columns_; }
  std::size_t add_column(ColumnTable::Entry entry) const;
  void remove_column(std::size_t number) const;
  /// Sends the values of all carried columns anew, from their originals. Collective.
  void refill_columns();

  /// Calls `task(block, thread)` in parallel.
  template <class Task>
  [[gnu::always_inline]] void for_each_block(const Task& task) const {
    // A system of a few particles would notice even the team's checks.
    if (blocks_.size() == 1 && !team_.is_tracing()) return static_cast<void>(task(*blocks_[0], 0));
    share_blocks(task);
  }

  /// The sum of `term(block, thread)` over all ranks, the same for any number of them or of
  /// threads.
  template <class Sum, class Term>
  [[nodiscard]] Sum sum_blocks(const Term& term) const {
    std::vector<Sum> terms(blocks_.size());
    for_each_block([&](Block& block, int thread) { terms[block.slot] = term(block, thread); });
    return tree_sum<Sum>(terms, directory_.own().begin);
  }

  /// Like sum_blocks(), for terms that are already computed. `term(slot)` gives that of one block.
  template <class Sum, class Term>
  [[nodiscard]] Sum sum_slots(const Term& term) const {
    std::vector<Sum> terms(blocks_.size());
    for (std::size_t slot = 0; slot < terms.size(); ++slot) terms[slot] = term(slot);
    return tree_sum<Sum>(terms, directory_.own().begin);
  }

  /// Like sum_blocks(), for terms that are too large to keep one of each block. It counts as a long
  /// loop, so `term` may check for interruption.
  template <class Sum, class Term>
  [[nodiscard]] Sum sum_wide_blocks(const Term& term) const {
    // A run of blocks whose numbers share their leading bits adds up to one node of the tree.
    const ranks::Slice own = directory_.own();
    const std::size_t length = std::bit_ceil(divide_up(blocks_.size() + 1, kMostWideSums));
    std::vector<TreeSum<Sum>> runs(divide_up(own.end, length) - own.begin / length);
    run_long_loop([&] {
      team_.for_each(runs.size(), [&](std::size_t run, int thread) {
        const std::size_t first = (own.begin / length + run) * length;
        for (std::size_t n = std::max(first, own.begin); n < std::min(first + length, own.end); ++n)
          runs[run].add(n, term(*blocks_[n - own.begin], thread));
      });
    });
    TreeSum<Sum> tree;
    for (TreeSum<Sum>& run : runs) tree.append(std::move(run));
    return std::move(tree).total();
  }
  static constexpr std::size_t kMostWideSums = 256;  // that it holds at once

  /// Collective. The bounds of all positions, unwrapped, in the box set upright.
  [[nodiscard]] Extent extent() const;

  /// Collective. Wraps the particles into the brick, moves each to its block, and forms clusters.
  /// It chooses a new grid first if the system has spread out or condensed since the last one.
  void sort(const GridGoals& goals, const ClusterRule& rule);

  /// Wraps a particle's position, or throws a RunError that names it.
  void wrap(std::int64_t index, Vec3& position, Image& image) const;
  /// A copy of a particle, wrapped into the box. Output must not wrap the particles themselves.
  [[nodiscard]] Particle wrapped(const Block& block, std::size_t k) const {
    Particle particle = block.get(k);
    wrap(particle.index, particle.position, particle.image);
    particle.velocity = velocity_at(particle.position, block.position[k], particle.velocity);
    return particle;
  }
  [[nodiscard]] Vec3 wrapped_velocity(const Block& block, std::size_t k) const {
    return has_moving_images() ? wrapped(block, k).velocity : block.velocity[k];
  }
  /// Whether the velocities of a particle's periodic images differ.
  [[nodiscard]] bool has_moving_images() const {
    return box_.flow.velocities == Flow::Velocities::kAbsolute;
  }

  void state(Archive& archive) override;

 private:
  /// The box as it was at earlier moments, which a checkpoint needs once the box has changed.
  struct BoxHistory : Stateful {
    BoxHistory(StateRegistry& registry, Domain& owner)
        : Stateful(registry, "box history"), domain(owner) {}
    void state(Archive& archive) override;

    Domain& domain;
    Box sorted;
    Vec3 grid_edges;  // when the grid was chosen
  };

  template <class Task>
  [[gnu::noinline]] void share_blocks(Task task) const {
    team_.for_each(shares_, [&](std::size_t slot, int thread) { task(*blocks_[slot], thread); });
  }

  /// The velocity of the periodic image at `place` of a particle that is at `position`.
  [[nodiscard]] Vec3 velocity_at(const Vec3& place, const Vec3& position,
                                 const Vec3& velocity) const {
    return has_moving_images() ? velocity + box_.flow.gradient * (place - position) : velocity;
  }
  void wrap_into_brick(Block& block, std::size_t k) const;
  void note_sorted_box();
  [[nodiscard]] bool fit_grid_to_box();
  void begin_arrangement();
  void note_arrangement();
  void drop_ownerless_columns() const;

  [[nodiscard]] double population() const;
  [[nodiscard]] std::vector<Vec3> sample_positions() const;
  [[noreturn]] void report_runaway(std::int64_t index, const Vec3& position) const;
  void find_departures(Block& block, Departures& departures, bool all_leave) const;
  void share_among_threads();
  void load_blocks(Archive& archive);

  const Topology& topology_;
  std::size_t size_;
  Box box_;
  BoxHistory history_;
  Triangular unstrain_ = Triangular::identity();
  double shrinkage_ = 0;
  Team& team_;
  Grid grid_;
  double grid_population_ = 0;                  // when the grid was chosen; 0 before the first
  std::vector<std::unique_ptr<Block>> blocks_;  // in the directory's order
  Directory directory_;
  std::vector<Departures> departures_;  // of each block, in the last sort
  Pace pace_;
  LoopShares shares_;
  std::vector<std::size_t> first_rows_;  // of each block, and then the number of all rows
  bool tracks_places_ = false;
  AddressBook addresses_;
  std::uint32_t arrangement_ = 0;
  mutable ColumnTable columns_;

  struct Workspace {
    Buffer<Particle> particles;
    ColumnTable::Sources sources;
    ClusterSorter sorter;
  };
  PerThread<Workspace> workspaces_;
};

}  // namespace loup
