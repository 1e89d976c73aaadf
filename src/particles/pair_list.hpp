#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/buffer.hpp"

namespace loup {

/// A loop keeps four numbers for each site, such as x, y, z and its type, so that one load or store
/// moves them all.
inline constexpr std::size_t kQuad = 4;

/// Pairs of sites, side by side. Each site is given as kQuad times its number, which is where a
/// loop finds its values. A vector's worth of entries may be read beyond the end.
struct SitePairs {
  const std::uint32_t* first;
  const std::uint32_t* second;
  std::size_t count;

  [[nodiscard]] SitePairs part(std::size_t begin, std::size_t most) const {
    return {first + begin, second + begin, std::min(most, count - begin)};
  }
};

/// The pairs of a block's sites that were within range at the last build. Each appears once, in one
/// of two forms.
///
/// A **row** holds the later sites that were within range of any particle of one cluster. It suits
/// a liquid, where such a site is near many of the cluster. Its entries are ordered by distance:
/// bucket 0 was inside the cutoff and the others divide the skin. A step runs only the buckets that
/// the movement so far can have brought into the cutoff.
///
/// **Singles** are pairs that are listed one by one. They suit a gas or a short cutoff, where a row
/// would leave most lanes idle, and particles of different size classes.
struct PairList {
  static constexpr int kBuckets = 15;

  /// A row's entries are 16 bits wide. A block with more sites, which takes a very long cutoff, has
  /// a row for each cluster and each page of this many sites.
  static constexpr int kPageBits = 15;
  static constexpr std::size_t kPage = std::size_t{1} << kPageBits;

  /// A site that acts on some of a cluster's particles only: one bit for each.
  /// These are the cluster's own particles, and the partners of excluded pairs.
  struct Masked {
    std::uint16_t site;
    std::uint16_t lanes;
  };

  struct Row {
    std::uint16_t masked;                      // how many of `masked` are this row's; even
    std::array<std::uint16_t, kBuckets> ends;  // of the buckets in `sites`; the last is even
  };

  /// Consecutive singles of one pair of size classes.
  struct Run {
    std::size_t end;
    double cutoff;
  };

  /// An image of an excluded partner that may become the nearest one, or cease to be it, before the
  /// next build. At each step, the last run is filled with those that act (see Exclusions).
  struct Undecided {
    std::size_t particle;
    std::size_t site;
  };

  std::size_t particles_in_rows = 0;  // the block's first: all of the main class, or none
  double cutoff_of_rows = 0;
  Buffer<Row> rows;
  Buffer<std::uint16_t> sites;
  Buffer<Masked> masked;

  std::array<Buffer<std::uint32_t>, 2> singles;  // as in SitePairs
  Buffer<Run> runs;
  Buffer<Undecided> undecided;

  [[nodiscard]] SitePairs singles_of(std::size_t run) const {
    const std::size_t begin = run > 0 ? runs[run - 1].end : 0;
    return {singles[0].data() + begin, singles[1].data() + begin, runs[run].end - begin};
  }

  /// A measure of the time that the list takes in a step.
  [[nodiscard]] std::size_t work() const { return sites.size() + singles[0].size() / 4; }
};

}  // namespace loup
