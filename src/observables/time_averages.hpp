#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

#include "core/archive_items.hpp"

// Plain averages of a few numbers over time, without error bars.

namespace loup {

double sum_of(const std::vector<double>& series);
double mean_of(const std::vector<double>& series);
/// The integral by the trapezoid rule, for samples that are 1 apart. There must be one at least.
double trapezoid_sum(const std::vector<double>& series);
/// The slope of the line that fits best, against the index. There must be two samples at least.
double slope_of(const std::vector<double>& series);

/// The mean of the last few vectors that it has been given.
class WindowAverage {
 public:
  static constexpr std::int64_t kAll = std::numeric_limits<std::int64_t>::max();

  explicit WindowAverage(std::int64_t length) : length_(length) {}

  [[nodiscard]] bool remembers() const { return length_ > 1; }
  [[nodiscard]] double count() const { return count_; }

  /// Returns the new mean. Throws InputError if the vector's size has changed.
  std::vector<double> add(const std::vector<double>& window);
  void state(Archive& archive) { archive_items(archive, windows_, sums_, count_); }

 private:
  std::int64_t length_;
  std::deque<std::vector<double>> windows_;
  std::vector<double> sums_;
  double count_ = 0;
};

/// The mean of a(0) b(t) for pairs of series, at every lag up to a limit. Correlator reaches far
/// longer lags, but only for a series with itself, and with ever wider gaps between them.
class LagProducts {
 public:
  using Pair = std::array<std::size_t, 2>;  // the series of the earlier sample, and of the later

  LagProducts() = default;
  LagProducts(std::vector<Pair> pairs, std::size_t lags)
      : pairs_(std::move(pairs)), counts_(lags), sums_(lags * pairs_.size()) {}

  /// Takes one value of each series.
  void add(std::vector<double> sample);

  [[nodiscard]] bool has_history() const { return !history_.empty(); }
  /// No later sample will be paired with an earlier one.
  void forget_history() { history_.clear(); }
  /// Drops the sums, and begins again with the latest sample.
  void restart();

  [[nodiscard]] double count(std::size_t lag) const { return counts_[lag]; }
  [[nodiscard]] double sum(std::size_t lag, std::size_t pair) const {
    return sums_[lag * pairs_.size() + pair];
  }

  void state(Archive& archive) { archive_items(archive, history_, counts_, sums_); }

 private:
  std::vector<Pair> pairs_;
  std::deque<std::vector<double>> history_;  // the newest first
  std::vector<double> counts_;
  std::vector<double> sums_;
};

}  // namespace loup
