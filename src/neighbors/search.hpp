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

/// Rows pay once a particle has this many others within the cutoff, for each lane of a cluster.
inline constexpr double kNeighborsForRows = 1.9;

/// How far a search looks, for each pair of size classes.
struct SearchRanges {
  SizeClasses classes;
  double skin = 0;
  int dimension = 3;
  bool allows_rows = true;  // false if the pair forces need all pairs as singles

  [[nodiscard]] ListRange between(std::size_t a, std::size_t b) const {
    return {classes.cutoffs[a][b], skin};
  }
};

/// Some sites of one page, and the cluster that they may be near.
struct RowView {
  std::size_t first_particle;
  std::size_t particles;
  std::size_t first_site;  // of the page
  std::span<const PairList::Masked> masked;
  std::span<const std::uint16_t> sites;
};

/// One thread's work space for the search.
struct SearchSpace {
  /// Sites in order along the columns' axis: three coordinates and the site's number in its page.
  struct Candidates {
    std::array<AlignedBuffer<float>, 4> values;
    std::size_t count = 0;
  };

  std::array<Buffer<float>, 3> places;   // of all sites, relative to the block's centre
  std::vector<std::uint8_t> site_class;  // empty if there is one size class
  Buffer<std::int32_t> ghosts;
  SizeClasses::Bounds own;
  Tiling tiling;
  std::array<Buffer<float>, 3> in_clusters;
  BinSort bins;
  Candidates of_page, of_class, of_slab, of_column;
  Buffer<std::int32_t> class_in_page;  // beside of_page
  Buffer<std::int32_t> found, inside, shell;
  BlockExclusions excluded;
  ListWriter writer;
  Buffer<std::uint16_t> new_numbers;  // of the sites, once the unused ghosts are gone
};

/// The SIMD loops that build and watch the lists. The search reads reference positions only, so
/// that a resumed run builds the same lists.
struct SearchKernels {
  /// Takes block.ghost_runs as the images to look at, and keeps their particles that are in range.
  void (*select_ghosts)(Block& block, const SearchRanges& ranges, SearchSpace& space);

  /// Follows select_ghosts and space.excluded.start, and fills the block's list.
  void (*find_pairs)(Block& block, const SearchRanges& ranges, SearchSpace& space);

  /// Like find_pairs for one size class, but it stores nothing. It hands over the later sites that
  /// may be in range of the clusters from `begin` to `end`, page by page, as numbers that count
  /// from `first_site`.
  using TakeSites = std::function<void(std::size_t cluster, std::size_t first_site,
                                       std::span<const std::int32_t> sites)>;
  void (*find_sites)(const Block& block, double range, SearchSpace& space, std::size_t begin,
                     std::size_t end, const TakeSites& take);

  /// Sets cluster_moved2 and moved2. The latter is infinite if any position is not finite.
  /// Positions count from `centre`, times `unstrain`, which undoes what the box has done to them.
  void (*measure_movement)(Block& block, const Vec3& centre, const Triangular& unstrain);

  // These three serve NearPairs. The two that sift write the pairs that are nearer than `cutoff`,
  // and return how many they are. They may overwrite a vector beyond.
  void (*load_sites)(const Block& block, double scale, float* sites);
  std::size_t (*sift_singles)(const float* sites, const SitePairs& pairs, double cutoff,
                              std::uint32_t* first, std::uint32_t* second);
  std::size_t (*sift_row)(const float* sites, const RowView& row, double cutoff,
                          std::uint32_t* first, std::uint32_t* second);

  /// The squared distance of each of a batch of NearPairs, from a quad of doubles for each site.
  void (*square_distances)(const double* sites, const SitePairs& pairs, double* squares);

  std::size_t cluster_size;
};

/// A cluster is one vector of doubles or of floats.
SearchKernels search_kernels(const SimdTarget& target, bool double_precision);

}  // namespace loup
