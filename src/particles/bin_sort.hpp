#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>

#include "core/buffer.hpp"

namespace loup {

/// Sorts coordinates into narrow bins, in linear time. Those in one bin keep their order.
class BinSort {
 public:
  /// Returns the rank of each value. They should lie within `bound` of zero.
  std::span<const std::uint32_t> rank(std::span<const float> values, float bound) {
    const std::size_t bins = std::clamp<std::size_t>(values.size() / 4, 1, 1024);
    const float per_length = bound > 0 ? static_cast<float>(bins) / (2 * bound) : 0;
    const auto last = static_cast<float>(bins - 1);
    disorder_ = 2.01F * bound / static_cast<float>(bins);
    ranks_.reset(values.size());
    next_.reset(bins + 1);
    std::uint32_t* __restrict ranks = ranks_.data();
    std::uint32_t* __restrict next = next_.data();
    std::fill_n(next, bins + 1, 0);
    for (std::size_t k = 0; k < values.size(); ++k) {
      float bin = (values[k] + bound) * per_length;
      bin = bin < last ? bin : last;
      ranks[k] = static_cast<std::int32_t>(bin > 0 ? bin : 0);
    }
    for (std::size_t k = 0; k < values.size(); ++k) ++next[ranks[k] + 1];
    std::partial_sum(next, next + bins, next);
    for (std::size_t k = 0; k < values.size(); ++k) ranks[k] = next[ranks[k]]++;
    return ranks_;
  }

  /// The most by which a value can exceed one of higher rank.
  [[nodiscard]] float disorder() const { return disorder_; }

 private:
  Buffer<std::uint32_t> ranks_;
  Buffer<std::uint32_t> next_;
  float disorder_ = 0;
};

}  // namespace loup
