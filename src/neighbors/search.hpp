#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "neighbors/exclusions.hpp"
#include "neighbors/list_writer.hpp"
#include "parallel/simd.hpp"
#include "particles/bin_sort.hpp"
#include "particles/block.hpp"
#include "particles/clusters.hpp"

namespace loup {

struct ListRange {
  double cutoff = 0;
  double skin = 0;

  [[nodiscard]] double range() const { return cutoff + skin; }
  [[nodiscard]] double buckets_per_length() const { return (PairList::kBuckets - 1) / skin; }
};

/// One thread's work space for the search.
struct SearchSpace {
  /// Sites in order along the columns' axis: three coordinates and the site's number in its page.
  struct Candidates {
    std::array<AlignedBuffer<float>, 4> values;
    std::size_t count = 0;
  };

  std::array<Buffer<float>, 3> places;  // of all sites, relative to the block's centre
  Buffer<std::int32_t> ghosts;
  Tiling tiling;
  BinSort bins;
  Candidates of_page, of_slab, of_column;
  Buffer<std::int32_t> found, inside, shell;
  ListWriter writer;
};

/// The SIMD loops that build and watch the lists. The search reads reference positions only, so
/// that a resumed run builds the same lists.
struct SearchKernels {
  /// Takes block.ghost_runs as the images to look at, and keeps their particles that are in range.
  void (*select_ghosts)(Block& block, const ListRange& range, SearchSpace& space);

  /// Follows select_ghosts and space.writer.start, and adds all rows to the writer.
  void (*find_pairs)(const Block& block, const ListRange& range, SearchSpace& space);

  /// Like find_pairs, but it stores nothing. It hands over the later sites that may be in range of
  /// the clusters from `begin` to `end`, page by page, as numbers that count from `first_site`.
  using TakeSites = std::function<void(std::size_t cluster, std::size_t first_site,
                                       std::span<const std::int32_t> sites)>;
  void (*find_sites)(const Block& block, const ListRange& range, SearchSpace& space,
                     std::size_t begin, std::size_t end, const TakeSites& take);

  /// Sets cluster_moved2 and moved2. The latter is infinite if any position is not finite.
  /// Positions count from `centre`, times `scale`, which undoes what the box has done to them.
  void (*measure_movement)(Block& block, const Vec3& centre, const Vec3& scale);

  std::size_t cluster_size;
};

/// A cluster is one vector of doubles or of floats.
SearchKernels search_kernels(const SimdTarget& target, bool double_precision);

}  // namespace loup
