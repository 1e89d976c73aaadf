#include "particles/size_classes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace loup {
namespace {

/// A class spans at least this ratio of sizes.
constexpr double kRatioWithinClass = 1.4;

/// Only the main class has rows in the list. A single pair costs this many times a pair in a row.
constexpr double kCostOfSinglePair = 2;

/// The cutoff of a type with itself. If it ignores its own kind, the longest with any other.
double size_of(const PairModel& model, std::size_t type, std::span<const std::size_t> used) {
  if (model.of(type, type).interacts()) return model.reach(type, type);
  double longest = 0;
  for (const std::size_t other : used) longest = std::max(longest, model.reach(type, other));
  return longest;
}

/// Classes in order of size, without their cutoffs.
SizeClasses group_by_size(const PairModel& model, std::span<const std::size_t> used) {
  std::vector<std::pair<double, std::size_t>> by_size;
  by_size.reserve(used.size());
  for (const std::size_t type : used) by_size.emplace_back(size_of(model, type, used), type);
  std::ranges::sort(by_size);
  SizeClasses classes{.count = SizeClasses::kMost + 1,
                      .of_type = std::vector<std::uint8_t>(model.types)};
  for (double ratio = kRatioWithinClass; classes.count > SizeClasses::kMost; ratio *= 1.1) {
    classes.count = 0;
    double smallest = -1;  // in the class that is being filled
    for (const auto& [size, type] : by_size) {
      if (size > ratio * smallest) {
        smallest = size;
        ++classes.count;
      }
      classes.of_type[type] = static_cast<std::uint8_t>(classes.count - 1);
    }
  }
  return classes;
}

void find_cutoffs(SizeClasses& classes, const PairModel& model, std::span<const std::size_t> used) {
  classes.cutoffs = {};
  for (const std::size_t a : used) {
    for (const std::size_t b : used) {
      double& longest = classes.cutoffs[classes.of(a)][classes.of(b)];
      longest = std::max(longest, model.reach(a, b));
    }
  }
}

}  // namespace

SizeClasses::Bounds SizeClasses::bounds_in(const Block& block) const {
  Bounds bounds;
  bounds.fill(block.size());
  bounds[0] = 0;
  for (std::size_t c = 1; c < count; ++c) {
    const auto is_before = [&](std::int32_t type) { return of_type[type] < c; };
    bounds[c] = std::ranges::partition_point(block.type, is_before) - block.type.begin();
  }
  return bounds;
}

double SizeClasses::longest_cutoff() const {
  double longest = 0;
  for (const auto& row : cutoffs) longest = std::max(longest, std::ranges::max(row));
  return longest;
}

SizeClasses choose_size_classes(const PairModel& model, std::span<const std::int64_t> counts,
                                int dimension) {
  std::vector<std::size_t> used;
  for (std::size_t type = 0; type < model.types; ++type) {
    if (counts[type] > 0) used.push_back(type);
  }
  SizeClasses classes = group_by_size(model, used);
  find_cutoffs(classes, model, used);
  const double longest = classes.longest_cutoff();
  if (longest == 0) return SizeClasses::one(model.largest().cutoff);

  // In a well mixed system, the listed pairs of two classes are in proportion to this.
  std::array<double, SizeClasses::kMost> members{};
  for (const std::size_t type : used)
    members[classes.of(type)] += static_cast<double>(counts[type]);
  const auto pairs = [&](std::size_t a, std::size_t b, double cutoff) {
    return members[a] * members[b] * std::pow(cutoff, dimension);
  };
  std::uint8_t main = 0;
  double in_main = 0, split = 0, together = 0;
  for (std::size_t a = 0; a < classes.count; ++a) {
    if (const double own = pairs(a, a, classes.cutoffs[a][a]); own > in_main) {
      main = static_cast<std::uint8_t>(a);
      in_main = own;
    }
    for (std::size_t b = 0; b < classes.count; ++b) {
      split += pairs(a, b, classes.cutoffs[a][b]);
      together += pairs(a, b, longest);
    }
  }
  if (in_main + kCostOfSinglePair * (split - in_main) > 0.8 * together)
    return SizeClasses::one(longest);
  for (std::uint8_t& c : classes.of_type) c = c == main ? 0 : c == 0 ? main : c;
  find_cutoffs(classes, model, used);
  return classes;
}

}  // namespace loup
