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

}  // namespace

double default_block_size(std::size_t particles) {
  // Large blocks have fewer ghosts for each particle, and small ones feed more threads.
  return std::round(std::clamp(16 * std::sqrt(static_cast<double>(particles)), 300.0, 3000.0));
}

NeighborSettings default_neighbor_settings(const System& system, double cutoff, double sigma) {
  // With a short cutoff, a build costs far more than the pairs that a thick skin adds.
  const bool is_thick = cutoff < 1.5 * sigma;
  return {(is_thick ? 0.6 : 0.32) * sigma, default_block_size(system.size())};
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

void Neighbors::sort() { domain_.sort(goals_, cluster_size(), kLead * range_.skin); }

void Neighbors::search() {
  exclusions_.prepare();
  halo_.show_blocks(goals_.range, Side::kAbove);
  domain_.for_each_block([&](Block& block, int thread) {
    SearchSpace& space = spaces_[thread];
    block.cluster_moved2.reset(divide_up(block.size(), cluster_size()));
    block.first_ghost = block.cluster_moved2.size() * cluster_size();
    halo_.propose_ghost_runs(block, goals_.range, Side::kAbove);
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
    for_each_block_around(domain_, block.cell, goals_.range, Side::kBelow,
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
