#include "neighbors/neighborhoods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/machine.hpp"
#include "neighbors/neighbors.hpp"

namespace loup {
namespace {

/// The search works in floats relative to a block's centre, and adds a margin for their rounding.
/// In a block this many ranges wide the margin is still small, and a thin gas needs few such
/// blocks.
constexpr double kWidestBlockInRanges = 300;

/// The search has three coordinates and two numbers for each ghost, and visit() has its run. One
/// that is in range of a cluster takes a Candidate and a Near too.
constexpr double kBytesOfImage = 80;

/// Images that are equally near to within this share of the box count as tied. It is far above any
/// rounding, so that a partner on a lattice never has two nearest images, or none.
constexpr double kTie = 1e-11;

/// All ranks must cut their blocks into the same clusters, even on different kinds of CPU.
SearchKernels best_kernels_of_all_ranks() {
  const std::vector<SimdTarget> own = simd_targets();
  for (std::size_t k = 0;; ++k) {
    const std::string name = ranks::from_first(own[std::min(k, own.size() - 1)].name);
    if (!ranks::any(std::ranges::count(own, name, &SimdTarget::name) == 0))
      return search_kernels(find_simd_target(name), false);
  }
}

const SearchKernels& shared_kernels() {
  static const SearchKernels kernels = best_kernels_of_all_ranks();
  return kernels;
}

}  // namespace

Neighborhoods::Neighborhoods(const Domain& source, const Domain::Relabel& relabel, double range,
                             Pairs pairs, ExclusionRule excluded)
    : domain_(source, relabel, registry_),
      excluded_(domain_, std::move(excluded)),
      kernels_(shared_kernels()),
      range_(range),
      side_(pairs == Pairs::kOnce ? Side::kAbove : Side::kAll),
      spaces_(source.team()) {
  if (domain_.size() == 0) return;
  require_room(range);
  domain_.sort({range, kWidestBlockInRanges * range, default_block_size(domain_.size())},
               kernels_.cluster_size, 0);
  halo_.show_blocks(range, side_, true);
  excluded_.carry();
}

void Neighborhoods::require_room(double range) const {
  const Box& box = domain_.box();
  double images = 1;
  for (int k = 0; k < box.dimension; ++k)
    images *= box.periodic[k] ? 1 + 2 * range / box.edges[k] : 1;
  if (images < 1000) return;
  require_memory(images * (sizeof(GhostRun) + kBytesOfImage * static_cast<double>(domain_.size())),
                 fmt::format("the neighbours within {:g} in this box", range));
}

void Neighborhoods::visit(Block& block, int thread, const Visit& visit) {
  if (block.size() == 0) return;
  Workspace& space = spaces_[thread];
  const ListRange range{range_, 0};
  const std::size_t clusters = divide_up(block.size(), kernels_.cluster_size);
  block.first_ghost = clusters * kernels_.cluster_size;
  halo_.propose_ghost_runs(block, range_, side_);
  kernels_.select_ghosts(block, range, space.search);
  space.run_of_ghost.clear();
  for (std::uint32_t run = 0; run < block.ghost_runs.size(); ++run)
    space.run_of_ghost.resize(block.ghost_runs[run].end, run);

  // The search goes through all clusters for each page of sites. With several pages it gets one
  // cluster at a time, so that the candidates of only one are ever held.
  const std::size_t last_page = (block.sites() - 1) / PairList::kPage * PairList::kPage;
  const auto take = [&](std::size_t cluster, std::size_t first_site,
                        std::span<const std::int32_t> sites) {
    check_interruption(last_page > 0 ? PairList::kPage : 0);
    if (first_site == 0) space.candidates.clear();
    add_candidates(block, first_site, sites, space);
    if (first_site == last_page) visit_cluster(block, cluster, space, visit);
  };
  const std::size_t batch = last_page == 0 ? clusters : 1;
  for (std::size_t first = 0; first < clusters; first += batch)
    kernels_.find_sites(block, range, space.search, first, first + batch, take);
  block.ghosts = {};
  block.ghost_runs = {};
}

void Neighborhoods::add_candidates(const Block& block, std::size_t first_site,
                                   std::span<const std::int32_t> sites, Workspace& space) const {
  for (const std::int32_t in_page : sites) {
    const std::size_t site = first_site + in_page;
    if (site >= block.first_ghost) {
      const GhostRun& run = block.ghost_runs[space.run_of_ghost[site - block.first_ghost]];
      const std::uint32_t k = block.ghosts[site - block.first_ghost];
      space.candidates.push_back(
          {run.owner->position[k] + run.shift, run.owner->index[k], run.owner->type[k]});
    } else if (side_ != Side::kAll) {  // a block that looks all around is among its own ghosts
      space.candidates.push_back({block.position[site], block.index[site], block.type[site]});
    }
  }
}

void Neighborhoods::visit_cluster(const Block& block, std::size_t cluster, Workspace& space,
                                  const Visit& visit) const {
  std::vector<Candidate>& candidates = space.candidates;
  const std::size_t first = cluster * kernels_.cluster_size;
  const double limit = range_ * range_;
  space.found.grow(candidates.size() + kernels_.cluster_size);
  // Going backwards, each particle of the cluster becomes a candidate for those before it.
  for (std::size_t k = std::min(block.size(), first + kernels_.cluster_size); k-- > first;) {
    check_interruption(candidates.size() + 1);
    const Vec3 centre = block.position[k];
    Near* next = space.found.data();
    for (const Candidate& other : candidates) {
      const Vec3 separation = other.position - centre;
      const double squared = dot(separation, separation);
      *next = {separation, squared, other.index, other.type};
      next += static_cast<int>(squared < limit);  // a branch would be mispredicted
    }
    if (side_ == Side::kAll) {
      next = std::remove_if(space.found.data(), next, [&](const Near& near) {
        return near.squared == 0 && near.index == block.index[k];
      });
    } else {
      candidates.push_back({centre, block.index[k], block.type[k]});
    }
    visit(k, without_excluded(block, k, {space.found.data(), next}));
  }
}

std::span<Near> Neighborhoods::without_excluded(const Block& block, std::size_t k,
                                                std::span<Near> others) const {
  if (excluded_.empty()) return others;
  const Box& box = domain_.box();
  auto end = others.end();
  excluded_.for_each(block, k, [&](std::int64_t partner) {
    // Both ends of the pair must judge an image alike, also one that is half a box away. So they
    // look at it from the one with the lower place, and the tie goes to the positive side.
    const double sign = block.index[k] < partner ? 1 : -1;
    const auto is_nearest_image = [&](const Near& near) {
      for (int axis = 0; axis < 3 && near.index == partner; ++axis) {
        const double share =
            box.periodic[axis] ? sign * near.separation[axis] / box.edges[axis] : 0;
        if (share <= -0.5 + kTie || share > 0.5 + kTie) return false;
      }
      return near.index == partner;
    };
    end = std::remove_if(others.begin(), end, is_nearest_image);
  });
  return {others.begin(), end};
}

}  // namespace loup
