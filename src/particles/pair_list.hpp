#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/buffer.hpp"

namespace loup {

/// For each cluster of a block, the sites that were within range of any of its particles at the
/// last build. Each pair appears once: a cluster lists only sites that come after it.
///
/// Entries are ordered by that distance: bucket 0 was inside the cutoff and the others divide the
/// skin. A step runs only the buckets that the movement so far can have brought into the cutoff.
struct PairList {
  static constexpr int kBuckets = 15;

  /// Entries are 16 bits wide. A block with more sites, which takes a very long cutoff, has a
  /// row for each cluster and each page of this many sites.
  static constexpr int kPageBits = 15;
  static constexpr std::size_t kPage = std::size_t{1} << kPageBits;

  /// A site that acts on some of a cluster's particles only: one bit for each.
  /// These are the cluster's own particles, and the partners of excluded pairs.
  struct Masked {
    std::uint16_t site;
    std::uint16_t lanes;
  };

  /// An image of an excluded partner that may become the nearest one, or cease to be it, before the
  /// next build. Its bit is set or cleared at each step (see Exclusions).
  struct Undecided {
    std::size_t particle;
    std::size_t site;
    std::size_t entry;  // its place in `masked`
    std::size_t lane;
  };

  struct Row {
    std::uint16_t masked;                      // how many of `masked` are this row's; even
    std::array<std::uint16_t, kBuckets> ends;  // of the buckets in `sites`; the last is even
  };

  Buffer<Row> rows;
  Buffer<std::uint16_t> sites;
  Buffer<Masked> masked;
  Buffer<Undecided> undecided;
};

}  // namespace loup
