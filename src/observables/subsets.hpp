#pragma once

#include <span>
#include <string>
#include <vector>

#include "observables/result.hpp"

namespace loup {

/// What an analysis reports on: the whole, which is number 0, and then its parts, such as each type
/// or each length of chain. With one part, or with too many to plot, there is only the whole.
class Subsets {
 public:
  static constexpr std::size_t kMostParts = 8;

  struct Subset {
    std::string suffix;  // of its columns and values, as in "_2"
    std::string legend;
    double count = 0;  // of the particles or chains in it
  };

  Subsets() = default;
  Subsets(double count, std::span<const Subset> parts) : all_{{"", "", count}} {
    if (parts.size() < 2 || parts.size() > kMostParts) return;
    all_[0].legend = "all";
    all_.insert(all_.end(), parts.begin(), parts.end());
  }

  [[nodiscard]] std::size_t size() const { return all_.size(); }
  [[nodiscard]] Subsets whole() const { return {count(0), {}}; }
  [[nodiscard]] double count(std::size_t subset) const { return all_[subset].count; }
  /// The subset to add the terms of a part to. add_up() then gives the whole its own.
  [[nodiscard]] std::size_t of_part(std::size_t part) const { return size() > 1 ? part + 1 : 0; }

  /// For sums that are laid out subset after subset, `width` for each.
  void add_up(std::span<double> sums, std::size_t width) const {
    for (std::size_t k = width; k < size() * width; ++k) sums[k % width] += sums[k];
  }

  /// Names a column or a value after a subset.
  [[nodiscard]] Quantity of(Quantity quantity, std::size_t subset) const {
    const auto& [suffix, legend, count] = all_[subset];
    quantity.name += suffix;
    quantity.legend += quantity.legend.empty() || legend.empty() ? legend : ", " + legend;
    return quantity;
  }

 private:
  std::vector<Subset> all_;
};

}  // namespace loup
