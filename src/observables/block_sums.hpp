#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/state.hpp"
#include "observables/footprint.hpp"
#include "observables/member_slice.hpp"
#include "observables/result.hpp"

namespace loup {

/// Sums over consecutive blocks of samples, for error bars in bounded memory. When the blocks run
/// out, neighbours merge, so there are always between half of `most` and `most`.
class BlockSums {
 public:
  using Means = std::span<const double>;

  explicit BlockSums(std::size_t most = 32) : most_(most) {}

  /// Begins a sample, and returns the sums to add its terms to. The width may grow.
  std::span<double> next(std::size_t width);

  /// Adds a whole sample.
  void add(std::span<const double> terms);

  /// The sums of the latest sample, for more terms.
  std::span<double> current(std::size_t width);

  [[nodiscard]] std::int64_t samples() const { return samples_; }

  /// Over all samples.
  [[nodiscard]] std::vector<double> means() const;

  /// The mean of one term in each full block.
  [[nodiscard]] std::vector<double> block_means(std::size_t term) const;

  /// What `derive` makes of the means over all samples, with errors from leaving out one block at
  /// a time (the jackknife). Its result must have the same shape for any means.
  [[nodiscard]] AnalysisResult estimate(const std::function<AnalysisResult(Means)>& derive) const;

  /// For `width` sums, from which estimate() derives a result of so many `numbers`.
  [[nodiscard]] Footprint footprint(double width, double numbers, double samples) const;

  /// With a `part`, each rank has only that part of the sums.
  void state(Archive& archive, const VectorPart* part = nullptr);

 private:
  /// The sums from block `first` up to `end`.
  [[nodiscard]] std::vector<double> total(std::size_t first, std::size_t end) const;

  std::size_t most_;
  std::int64_t samples_ = 0;
  std::int64_t length_ = 1;  // samples in a full block
  std::vector<std::vector<double>> blocks_;
};

}  // namespace loup
