#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "observables/analysis.hpp"
#include "observables/block_sums.hpp"
#include "observables/member_slice.hpp"

namespace loup {

/// A multiple-tau correlator. Each level keeps its last few vectors, and passes one for every two
/// on to the next level. So the number of lags and the memory grow as the logarithm of the run's
/// length.
class Correlator {
 public:
  using Means = BlockSums::Means;
  enum class Kind {
    kFlux,      // a(0)·a(t). Levels pass on the mean of two, which keeps the integral
    kProduct,   // a(0)·a(t). Levels pass on one of two, which is exact at every lag
    kDistance,  // |a(t) - a(0)|², likewise
  };

  /// Each level has `points` lags, an even number. No lag is longer than `longest`, a time.
  Correlator(Kind kind, int points, double longest = 1e300)
      : kind_(kind), points_(points), longest_(longest) {}

  /// With the options `points` and `max_lag`.
  Correlator(Kind kind, Options& options);

  /// From now on each rank adds only its own part of each vector. By default each adds all of it.
  void share_among_ranks(VectorPart part) { part_ = std::move(part); }

  /// Times must be evenly spaced, unless there is a `place_in_cycle`. Then each vector meets only
  /// the latest of place 0. `extras` are merely averaged.
  void add(double time, std::span<const double> values, Team& team,
           std::array<double, 2> extras = {}, std::optional<std::size_t> place_in_cycle = {});

  [[nodiscard]] const BlockSums& sums() const { return sums_; }
  [[nodiscard]] double duration() const { return last_time_ - first_time_; }

  /// The lags that have at least one sample, rising from 0. The next three functions give a row for
  /// each.
  [[nodiscard]] std::vector<double> times() const;
  [[nodiscard]] std::vector<std::int64_t> reach() const;
  [[nodiscard]] std::vector<double> curve(Means means, double factor) const;

  /// Of a flux. Each row comes from one level alone: its trapezoid sum is the exact integral,
  /// averaged over limits within one of its spacings, whatever happens at shorter times.
  [[nodiscard]] std::vector<double> integral(Means means, double factor) const;

  [[nodiscard]] static double extra(Means means, std::size_t k) { return means[k]; }

  /// For vectors of `width` numbers, and for the `other_bytes` that the analysis holds beside them.
  [[nodiscard]] Footprint footprint(double width, const Sampling& sampling,
                                    double other_bytes = 0) const;

  void state(Archive& archive);

 private:
  struct Row {
    std::size_t level;
    std::size_t point;
    double time;
  };

  [[nodiscard]] std::vector<Row> rows() const;
  [[nodiscard]] std::size_t first_point(std::size_t level) const;
  [[nodiscard]] std::size_t term(std::size_t level, std::size_t point) const;
  [[nodiscard]] double mean(Means means, std::size_t level, std::size_t point) const;
  [[nodiscard]] double compare(const double* a, const double* b, std::size_t count) const;
  std::vector<double>& slot(std::size_t level, std::int64_t age);
  /// Where each piece of a vector of `size` begins, and then its end.
  [[nodiscard]] std::vector<std::size_t> bounds_of(std::size_t size) const;
  /// What the pieces of all ranks have given, in their order.
  [[nodiscard]] std::vector<double> of_all_pieces(std::vector<double> own) const {
    return part_ ? ranks::gather(std::move(own)) : std::move(own);
  }
  void add_evenly(std::span<const double> values, Team& team);
  void add_in_cycle(double time, std::span<const double> values, std::size_t place, Team& team);

  Kind kind_;
  std::size_t points_;
  double longest_;
  std::optional<VectorPart> part_;
  std::int64_t count_ = 0;
  double first_time_ = 0;
  double last_time_ = 0;
  std::vector<std::vector<double>> history_;  // a ring of `points_` for each level
  double cycle_start_ = 0;
  std::vector<double> cycle_lags_;
  BlockSums sums_;
};

/// The x column of a correlator's table.
Quantity lag_column(const Correlator& correlator, const Units& units);

/// The first and last row of the times that lie nearest to `window`.
std::array<std::size_t, 2> rows_nearest(std::span<const double> times,
                                        std::array<double, 2> window);

/// States the lags that a result's values come from.
void add_window(AnalysisResult& result, double start, double end);

}  // namespace loup
