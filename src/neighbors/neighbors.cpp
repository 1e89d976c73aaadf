#include "neighbors/neighbors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loup {
namespace {

/// In a block of this many sigma, floats keep the force error near 1e-5.
constexpr double kWidestBlock = 64;

/// Lists are built for where the particles are heading, not for where they are. A particle then
/// first nears its reference and only later leaves it, so a thinner skin lasts as long. This is
/// the farthest that a reference lies ahead, as a part of the skin; it must be below a half.
constexpr double kLead = 0.42;

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

}  // namespace

NeighborSettings default_neighbor_settings(const System& system, double cutoff, double sigma) {
  // With a short cutoff, a build costs far more than the pairs that a thick skin adds.
  const bool is_thick = cutoff < 1.5 * sigma;
  // Large blocks have fewer ghosts for each particle, and small ones feed more threads.
  const double block_size = 16 * std::sqrt(static_cast<double>(system.size()));
  return {(is_thick ? 0.6 : 0.32) * sigma, std::round(std::clamp(block_size, 300.0, 3000.0))};
}

GridGoals grid_goals(double cutoff, double sigma, const NeighborSettings& settings) {
  return {cutoff + settings.skin + 2 * kLead * settings.skin, kWidestBlock * sigma,
          settings.block_size};
}

Neighbors::Neighbors(Domain& domain, const SearchKernels& kernels, double cutoff, double sigma,
                     const NeighborSettings& settings, ExclusionRule excluded,
                     StateRegistry& registry)
    : Stateful(registry, "neighbors"),
      domain_(domain),
      kernels_(kernels),
      range_{cutoff, settings.skin},
      goals_(grid_goals(cutoff, sigma, settings)),
      exclusions_(domain, std::move(excluded), settings.skin),
      halo_(domain),
      spaces_(domain.team()),
      moved2_(domain.team()) {}

void Neighbors::measure_movement(Block& block) const {
  const Box& now = domain_.box();
  const Box& sorted = domain_.sorted_box();
  Vec3 centre = block.centre;
  Vec3 scale(1, 1, 1);
  if (now != sorted) {
    for (int k = 0; k < 3; ++k) {
      if (!now.periodic[k]) continue;
      scale[k] = sorted.edges[k] / now.edges[k];
      centre[k] = now.origin[k] + (centre[k] - sorted.origin[k]) / scale[k];
    }
  }
  for (GhostRun& run : block.ghost_runs) {
    // Written only on a change, because other threads read the run.
    if (const Vec3 shift = now.unwrapped({}, run.turns); shift != run.shift) run.shift = shift;
  }
  kernels_.measure_movement(block, centre, scale);
}

void Neighbors::note_movement(Block& block, int thread) {
  measure_movement(block);
  moved2_[thread] = std::max(moved2_[thread], block.moved2);
}

double Neighbors::take_movement() {
  double moved2 = 0;
  for (int t = 0; t < domain_.team().size(); ++t) {
    moved2 = std::max(moved2, std::exchange(moved2_[t], 0));
  }
  return std::sqrt(ranks::max(moved2));
}

/// Calls `visit(block's number, turns)` for the occupied cells within range, in the half of the
/// surroundings that sorts after `cell`, or before it if `direction` is -1. In a small box one
/// block comes up once for each of its periodic images.
template <class Visit>
void Neighbors::for_each_cell_above(const Cell& cell, int direction, const Visit& visit) const {
  const Grid& grid = domain_.grid();
  Cell reach{};
  for (int k = 0; k < domain_.box().dimension; ++k) {
    reach[k] = static_cast<std::int64_t>(goals_.range / grid.edge[k] + 1e-6) + 1;
  }
  for (Cell step{}; step[0] <= reach[0]; ++step[0]) {
    for (step[1] = -reach[1]; step[1] <= reach[1]; ++step[1]) {
      for (step[2] = -reach[2]; step[2] <= reach[2]; ++step[2]) {
        if (step <= Cell{}) continue;
        Cell other;
        Image image{};
        for (int k = 0; k < 3; ++k) {
          other[k] = cell[k] + direction * step[k];
          const std::int64_t turns = grid.count[k] > 0 ? floor_divide(other[k], grid.count[k]) : 0;
          other[k] -= turns * grid.count[k];
          image[k] = static_cast<std::int32_t>(turns);
        }
        if (const auto number = domain_.directory().find(other)) visit(*number, image);
      }
    }
  }
}

void Neighbors::sort() { domain_.sort(goals_, cluster_size(), kLead * range_.skin); }

void Neighbors::show_blocks_to_other_ranks() {
  const Directory& directory = domain_.directory();
  std::vector<std::vector<int>> borrowers(domain_.blocks().size());
  domain_.for_each_block([&](const Block& block, int) {
    std::vector<int>& found = borrowers[block.slot];
    for_each_cell_above(block.cell, -1, [&](std::size_t number, const Image&) {
      const int rank = directory.rank_of(number);
      if (rank != ranks::own() && std::ranges::count(found, rank) == 0) found.push_back(rank);
    });
  });
  halo_.show_blocks(borrowers);
}

void Neighbors::search() {
  if (ranks::count() > 1) show_blocks_to_other_ranks();
  domain_.for_each_block([&](Block& block, int thread) {
    SearchSpace& space = spaces_[thread];
    block.cluster_moved2.reset(divide_up(block.size(), cluster_size()));
    block.first_ghost = block.cluster_moved2.size() * cluster_size();
    block.ghost_runs.clear();
    for_each_cell_above(block.cell, 1, [&](std::size_t owner, const Image& turns) {
      block.ghost_runs.push_back(
          {&halo_.block(owner), turns, domain_.sorted_box().unwrapped({}, turns)});
    });
    kernels_.select_ghosts(block, range_, space);
    space.writer.start(block.size(), cluster_size(), exclusions_.find(block));
    kernels_.find_pairs(block, range_, space);
    space.writer.finish(block.list);
    measure_movement(block);
  });
  if (ranks::count() > 1) halo_.subscribe();
  list_ghost_copies();
}

void Neighbors::list_ghost_copies() {
  const ranks::Slice own = domain_.directory().own();
  domain_.for_each_block([&](Block& block, int) {
    std::vector<std::size_t> borrowers;
    for_each_cell_above(block.cell, -1,
                        [&](std::size_t number, const Image&) { borrowers.push_back(number); });
    std::sort(borrowers.begin(), borrowers.end());
    borrowers.erase(std::unique(borrowers.begin(), borrowers.end()), borrowers.end());
    block.ghost_copies.clear();
    for (const std::size_t number : borrowers) {
      const Block* borrower =
          own.contains(number) ? &halo_.block(number) : halo_.find_borrower(number);
      if (borrower == nullptr) continue;
      for (const GhostRun& run : borrower->ghost_runs) {
        if (run.owner == &block) block.ghost_copies.push_back({borrower, &run});
      }
    }
  });
}

void Neighbors::state(Archive& archive) {
  std::uint64_t saved_cluster_size = cluster_size();
  archive.value("cluster size", saved_cluster_size);
  if (!archive.loading()) return;
  if (saved_cluster_size != cluster_size()) sort();  // saved on another SIMD target
  search();
}

}  // namespace loup
