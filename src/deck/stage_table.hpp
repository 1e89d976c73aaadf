#pragma once

#include <vector>

#include "deck/groups.hpp"
#include "deck/resting_particles.hpp"
#include "deck/section.hpp"
#include "io/start_file.hpp"

namespace loup::deck {

/// Reads [[stage]] tables, and gives each the fields, walls and moves that all stages share.
class StageReader {
 public:
  /// The start, the groups and the physics must outlive it.
  StageReader(Section& top, const StartFile& start, const Groups& groups, const Physics& physics,
              std::vector<Move> moves);

  /// All stages of the deck. If it `checks_start`, it refuses those that the start state dooms.
  void read_all(Section& top, Schedule& schedule, bool checks_start) const;

  /// The stage that follows those in `schedule`. `earlier` is the table of the last of these that
  /// has steps. It may be null, and so may `resting`.
  Stage read(Section& table, const Schedule& schedule, const Section* earlier,
             RestingParticles* resting) const;

 private:
  const StartFile& start_;
  const Groups& groups_;
  const Physics& physics_;
  bool has_movers_;
  Method shared_;
  std::vector<Wall> shared_walls_;
};

}  // namespace loup::deck
