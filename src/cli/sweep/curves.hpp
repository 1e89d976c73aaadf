#pragma once

#include <string>
#include <vector>

#include "cli/sweep/seeds.hpp"

namespace loup::cli {

/// The tables of one analysis in all points of a sweep.
struct SweptCurves {
  std::string name;
  std::string title;
  std::vector<Quantity> columns;  // without data; the first is x

  /// The varied keys, the number of seeds, and then the columns with their errors. Each set of
  /// values has a row for each x.
  std::string csv;
};

/// Averages each table over the seeds. `keys` are the varied ones other than the seed.
std::vector<SweptCurves> combine_curves(const std::vector<SeedGroup>& groups,
                                        const std::vector<std::string>& keys);

}  // namespace loup::cli
