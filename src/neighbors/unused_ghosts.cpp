#include "neighbors/unused_ghosts.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace loup {
namespace {

/// With more entries than this for each ghost, renumbering takes longer than the steps gain.
constexpr std::size_t kMostEntries = 14;

/// Calls `visit(entry, unit)` for each entry of the list that may name a ghost. It holds `unit`
/// times the number of its site.
template <class Visit>
void for_each_entry(PairList& list, const Visit& visit) {
#pragma GCC unroll 4
  for (std::uint16_t& site : list.sites) visit(site, 1);
  for (PairList::Masked& masked : list.masked) visit(masked.site, 1);
#pragma GCC unroll 4
  for (std::uint32_t& place : list.singles[1]) visit(place, kQuad);
  for (PairList::Undecided& pair : list.undecided) visit(pair.site, 1);
}

}  // namespace

void drop_unused_ghosts(Block& block, Buffer<std::uint16_t>& numbers) {
  PairList& list = block.list;
  const std::size_t entries = list.sites.size() + list.singles[1].size();
  // On several pages, a site would have to move from one row to another.
  if (block.sites() > PairList::kPage || entries >= kMostEntries * block.ghosts.size()) return;

  // First each site gets a 1 if it is named, and then its new number.
  numbers.grow(block.sites());
  std::uint16_t* number = numbers.data();
  std::fill_n(number, block.sites(), 0);
  for_each_entry(list, [number](auto entry, std::size_t unit) { number[entry / unit] = 1; });
  const std::size_t own = block.first_ghost;
  std::iota(number, number + own, 0);
  std::uint32_t* ghosts = block.ghosts.data();
  std::size_t kept = 0;
  for (GhostRun& run : block.ghost_runs) {
    for (std::size_t g = std::exchange(run.begin, kept), end = run.end; g < end; ++g) {
      ghosts[kept] = ghosts[g];
      kept += std::exchange(number[own + g], own + kept);
    }
    run.end = kept;
  }
  std::erase_if(block.ghost_runs, [](const GhostRun& run) { return run.begin == run.end; });
  block.ghosts.reset(kept);
  for_each_entry(list,
                 [number](auto& entry, std::size_t unit) { entry = unit * number[entry / unit]; });
}

}  // namespace loup
