#pragma once

namespace loup {

/// Where a pair loop gets the values of a pair, such as its cutoff.
enum class PairSource {
  kOneKind,  // all pairs have the same
  kTable,    // it looks them up by the two types
  kRule      // it mixes them from those of each type, at a cost that no number of types changes
};

}  // namespace loup
