#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "neighbors/surroundings.hpp"
#include "particles/domain.hpp"

namespace loup {

/// Stands in for the blocks of other ranks, so that the search and the pair loop need not know of
/// ranks. With one rank it holds nothing.
///
/// A run of ghosts from another rank has a small block of its own, with just those particles. A
/// block of another rank that borrows ghosts from this one has a stand-in with just those runs.
class Halo {
 public:
  explicit Halo(const Domain& domain) : domain_(domain) {}

  /// From the next build on, ghosts from other ranks have this column of doubles too.
  void share_column(std::size_t number) { shared_column_ = number; }

  // A build calls these three in order. The first and the last are collective.

  /// Sends the references of each block, and perhaps its positions, to the ranks of those blocks
  /// that will see it when they look within `range` to one `side`.
  void show_blocks(double range, Side side, bool with_positions = false);

  /// Gives a block an empty run of ghosts for each block that it sees, for the search to fill.
  void propose_ghost_runs(Block& borrower, double range, Side side) const;

  /// Comes after the ghosts have been chosen. It tells their owners which particles to send at each
  /// step, and frees the copies that show_blocks() has brought.
  void subscribe();

  /// A block of this rank, or the copy of one that another rank has sent with show_blocks().
  [[nodiscard]] const Block& block(std::size_t number) const;

  /// The stand-ins of borrowers. Their slots follow those of this rank's own blocks.
  [[nodiscard]] const std::deque<Block>& borrowers() const { return borrowers_; }
  [[nodiscard]] const Block* find_borrower(std::size_t number) const;
  [[nodiscard]] std::size_t slots() const { return domain_.blocks().size() + borrowers_.size(); }

  /// Calls `task(block, thread)` for this rank's blocks, with ghosts that are up to date.
  /// Afterwards each borrower has what its original left for the ghosts: `site_bytes` for each
  /// site, in the array that `values(block)` points to. Blocks that need no messages run while
  /// these travel.
  template <class Task, class Values>
  void run(const Task& task, std::size_t site_bytes, const Values& values) {
    if (ranks::count() == 1) return domain_.for_each_block(task);
    run_in_waves(task, site_bytes,
                 [&](const Block& block) { return reinterpret_cast<char*>(values(block)); });
  }

 private:
  /// One run of ghosts between two ranks.
  struct Link {
    int rank;
    const Block* borrower;
    const GhostRun* run;
    Block* ghosts;             // if this rank borrows them
    std::size_t earlier_runs;  // in the same message
    std::size_t earlier_ghosts;

    [[nodiscard]] std::size_t size() const { return run->end - run->begin; }
  };

  /// The links to all ranks in one direction.
  struct Links : std::vector<Link> {
    std::map<int, std::array<std::size_t, 2>> totals;  // of runs and ghosts, by rank

    void add(int rank, const Block& borrower, const GhostRun& run, Block* ghosts = nullptr);
    void size_messages(ranks::Mail& mail, std::size_t run_bytes, std::size_t ghost_bytes) const;
  };

  void take_subscriptions(Message& message);
  void plan_waves();
  void run_in_waves(const std::function<void(Block&, int)>& task, std::size_t site_bytes,
                    const std::function<char*(const Block&)>& values);

  const Domain& domain_;
  std::optional<std::size_t> shared_column_;
  std::map<std::size_t, Block> shown_;
  std::deque<Block> ghosts_;
  std::deque<Block> borrowers_;
  Links borrowed_, lent_;
  std::array<std::vector<Block*>, 3> waves_;  // the middle one has ghosts from other ranks
  ranks::Exchange positions_, returns_;
};

}  // namespace loup
