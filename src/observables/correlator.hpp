#pragma once

#include <array>
#include <cstdint>
#include <functional>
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

  /// One piece of two vectors that lie one lag apart.
  struct Piece {
    std::size_t number;
    std::size_t begin;  // in this rank's part of the vectors
    std::span<const double> now, then;
  };

  /// Further sums for each lag, beside that of the Kind, such as one for each type.
  struct Terms {
    /// Adds what one piece gives. Threads call it side by side, each with sums of its own.
    std::function<void(const Piece& piece, std::span<double> sums)> add;
    /// May change the sums of a whole pair of vectors, before they are averaged. It may be empty.
    std::function<void(std::span<double> sums)> finish;
  };

  /// Each level has `points` lags, an even number. No lag is longer than `longest`, a time.
  Correlator(Kind kind, int points, double longest = 1e300)
      : kind_(kind), points_(points), longest_(longest) {}

  /// With the options `points` and `max_lag`.
  Correlator(Kind kind, Options& options);

  /// From now on each rank adds only its own part of each vector. By default each adds all of it.
  void share_among_ranks(VectorPart part) { part_ = std::move(part); }

  /// Makes room for so many Terms. It must come before the first vector.
  void keep_terms(std::size_t count) { terms_ = count; }
  /// It is false after all if the state has come from a release that kept none.
  [[nodiscard]] bool has_terms() const { return terms_ > 0; }

  /// Times must be evenly spaced. `extras` are merely averaged.
  void add(double time, std::span<const double> values, Team& team,
           std::array<double, 2> extras = {});
  /// Likewise, unless the sample has a place in a cycle. Then each vector meets only the latest of
  /// place 0.
  void add(const Sample& sample, std::span<const double> values, Team& team, const Terms& terms);

  [[nodiscard]] const BlockSums& sums() const { return sums_; }
  [[nodiscard]] double duration() const { return last_time_ - first_time_; }

  /// The lags that have at least one sample, rising from 0. The next four functions give a row for
  /// each.
  [[nodiscard]] std::vector<double> times() const;
  [[nodiscard]] std::vector<std::int64_t> reach() const;
  [[nodiscard]] std::vector<double> curve(Means means, double factor) const;
  [[nodiscard]] std::vector<double> curve_of_term(Means means, std::size_t number,
                                                  double factor) const;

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
  [[nodiscard]] double mean(Means means, std::size_t level, std::size_t point,
                            std::size_t offset = 0) const;
  [[nodiscard]] std::vector<double> curve_at(Means means, std::size_t offset, double factor) const;
  /// Fills the sum of the Kind, and then the Terms.
  void compare(const Piece& piece, const Terms& terms, double* sums) const;
  /// Adds a pair of vectors to the sums of its lag. `parts` begins with what compare() has found in
  /// the first piece, and has the same for each further one `stride` later.
  void add_pair(std::span<const double> parts, std::size_t stride, const Terms& terms,
                double* sums) const;
  void note_time(double time);
  std::vector<double>& slot(std::size_t level, std::int64_t age);
  /// Where each piece of a vector of `size` begins, and then its end.
  [[nodiscard]] std::vector<std::size_t> bounds_of(std::size_t size) const;
  /// What the pieces of all ranks have given, in their order.
  [[nodiscard]] std::vector<double> of_all_pieces(std::vector<double> own) const {
    return part_ ? ranks::gather(std::move(own)) : std::move(own);
  }
  void add_evenly(std::span<const double> values, Team& team, const Terms& terms);
  void add_in_cycle(double time, std::span<const double> values, std::size_t place, Team& team,
                    const Terms& terms);

  Kind kind_;
  std::size_t points_;
  double longest_;
  std::optional<VectorPart> part_;
  std::size_t terms_ = 0;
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
