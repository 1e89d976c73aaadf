#include "observables/correlator.hpp"

#include <algorithm>
#include <cmath>

#include "core/interruption.hpp"

namespace loup {
namespace {

constexpr std::size_t kExtras = 2;
constexpr std::size_t kPiece = 2048;
constexpr double kRounding = 1 + 1e-9;

/// Partial sums in fixed lanes, which the compiler can keep in vectors.
template <class Term>
double sum_in_lanes(std::size_t count, const Term& term) {
  std::array<double, 8> lanes{};
  std::size_t k = 0;
  for (; k + lanes.size() <= count; k += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += term(k + lane);
  }
  double sum = 0;
  for (; k < count; ++k) sum += term(k);
  for (const double lane : lanes) sum += lane;
  return sum;
}

}  // namespace

Correlator::Correlator(Kind kind, Options& options)
    : Correlator(kind, options.whole("points", 16, 4, 4096)) {
  if (points_ % 2 != 0) options.fail("points", "must be even");
  if (options.has("max_lag")) longest_ = options.positive("max_lag", 1);
}

/// The lower half of a level repeats lags of the level before.
std::size_t Correlator::first_point(std::size_t level) const {
  return level == 0 ? 0 : points_ / 2;
}

/// Where the sum for a lag is. Its count follows it, and then its Terms.
std::size_t Correlator::term(std::size_t level, std::size_t point) const {
  return kExtras + (2 + terms_) * (level * points_ + point);
}

double Correlator::mean(Means means, std::size_t level, std::size_t point,
                        std::size_t offset) const {
  const std::size_t at = term(level, point);
  return means[at + 1] > 0 ? means[at + offset] / means[at + 1] : kUnknown;
}

std::vector<double>& Correlator::slot(std::size_t level, std::int64_t age) {
  return history_[level * points_ + ((count_ >> level) - 1 - age) % points_];
}

void Correlator::compare(const Piece& piece, const Terms& terms, double* sums) const {
  const double *a = piece.now.data(), *b = piece.then.data();
  const std::size_t count = piece.now.size();
  sums[0] = kind_ != Kind::kDistance
                ? sum_in_lanes(count, [&](std::size_t k) { return a[k] * b[k]; })
                : sum_in_lanes(count, [&](std::size_t k) { return (a[k] - b[k]) * (a[k] - b[k]); });
  if (has_terms()) terms.add(piece, {sums + 1, terms_});
}

void Correlator::add_pair(std::span<const double> parts, std::size_t stride, const Terms& terms,
                          double* sums) const {
  std::vector<double> own(terms_);
  for (std::size_t at = 0; at < parts.size(); at += stride) {
    sums[0] += parts[at];
    for (std::size_t k = 0; k < terms_; ++k) own[k] += parts[at + 1 + k];
  }
  ++sums[1];
  if (has_terms() && terms.finish) terms.finish(own);
  for (std::size_t k = 0; k < terms_; ++k) sums[2 + k] += own[k];
}

std::vector<std::size_t> Correlator::bounds_of(std::size_t size) const {
  if (part_) return part_->bounds;
  std::vector<std::size_t> bounds;
  for (std::size_t begin = 0; begin < size; begin += kPiece) bounds.push_back(begin);
  bounds.push_back(size);
  return bounds;
}

void Correlator::note_time(double time) {
  if (count_++ == 0) first_time_ = time;
  last_time_ = time;
}

void Correlator::add(double time, std::span<const double> values, Team& team,
                     std::array<double, 2> extras) {
  note_time(time);
  sums_.add(extras);
  add_evenly(values, team, {});
}

void Correlator::add(const Sample& sample, std::span<const double> values, Team& team,
                     const Terms& terms) {
  note_time(sample.time);
  if (sample.place_in_cycle.value_or(0) == 0) sums_.next(kExtras);
  if (sample.place_in_cycle) {
    add_in_cycle(sample.time, values, *sample.place_in_cycle, team, terms);
  } else {
    add_evenly(values, team, terms);
  }
}

void Correlator::add_evenly(std::span<const double> values, Team& team, const Terms& terms) {
  const double interval = count_ > 1 ? duration() / static_cast<double>(count_ - 1) : 0;
  const auto is_wanted = [&](std::size_t level) {
    return static_cast<double>(first_point(level) << level) * interval <= longest_ * kRounding;
  };
  std::size_t levels = 1;  // those that get a vector now
  while (count_ % (std::int64_t{1} << levels) == 0 && is_wanted(levels)) ++levels;
  history_.resize(std::max(history_.size(), levels * points_));
  for (std::size_t level = 0; level < levels; ++level) slot(level, 0).resize(values.size());

  const auto for_each_lag = [&](std::size_t level, const auto& visit) {
    const auto end = std::min<std::size_t>(points_, count_ >> level);
    for (std::size_t point = kind_ == Kind::kFlux ? 0 : first_point(level); point < end; ++point)
      visit(point);
  };
  const std::vector<std::size_t> bounds = bounds_of(values.size());
  const std::size_t width = 1 + terms_, stride = levels * points_ * width;
  std::vector<double> parts((bounds.size() - 1) * stride);
  team.for_each(bounds.size() - 1, [&](std::size_t piece, int) {
    const std::size_t begin = bounds[piece], count = bounds[piece + 1] - begin;
    for (std::size_t level = 0; level < levels; ++level) {
      double* now = &slot(level, 0)[begin];
      std::copy_n(level == 0 ? &values[begin] : &slot(level - 1, 1)[begin], count, now);
      if (level > 0 && kind_ == Kind::kFlux) {
        const double* newer = &slot(level - 1, 0)[begin];
        for (std::size_t k = 0; k < count; ++k) now[k] = (now[k] + newer[k]) / 2;
      }
      for_each_lag(level, [&](std::size_t point) {
        const double* then = &slot(level, static_cast<std::int64_t>(point))[begin];
        compare({piece, begin, {now, count}, {then, count}}, terms,
                &parts[piece * stride + (level * points_ + point) * width]);
      });
    }
  });
  parts = of_all_pieces(std::move(parts));
  const std::span<double> sums = sums_.current(term(levels, 0));
  for (std::size_t level = 0; level < levels; ++level) {
    for_each_lag(level, [&](std::size_t point) {
      add_pair(std::span(parts).subspan((level * points_ + point) * width), stride, terms,
               &sums[term(level, point)]);
    });
  }
}

void Correlator::add_in_cycle(double time, std::span<const double> values, std::size_t place,
                              Team& team, const Terms& terms) {
  if (place == 0) {
    history_.assign(1, {values.begin(), values.end()});
    cycle_start_ = time;
  }
  if (place == cycle_lags_.size()) cycle_lags_.push_back(time - cycle_start_);
  const std::span<double> sums = sums_.current(term(0, place + 1));
  const std::vector<std::size_t> bounds = bounds_of(values.size());
  const std::size_t width = 1 + terms_;
  std::vector<double> parts((bounds.size() - 1) * width);
  team.for_each(bounds.size() - 1, [&](std::size_t piece, int) {
    const std::size_t begin = bounds[piece], count = bounds[piece + 1] - begin;
    compare({piece, begin, values.subspan(begin, count), {&history_[0][begin], count}}, terms,
            &parts[piece * width]);
  });
  add_pair(of_all_pieces(std::move(parts)), width, terms, &sums[term(0, place)]);
}

std::vector<Correlator::Row> Correlator::rows() const {
  std::vector<Row> rows;
  for (const double lag : cycle_lags_) rows.push_back({0, rows.size(), lag});
  const double interval = count_ > 1 ? duration() / static_cast<double>(count_ - 1) : 0;
  for (std::size_t level = 0; cycle_lags_.empty() && level < history_.size() / points_; ++level) {
    const auto end = std::min<std::size_t>(points_, count_ >> level);
    for (std::size_t point = first_point(level); point < end; ++point)
      rows.push_back({level, point, static_cast<double>(point << level) * interval});
  }
  std::erase_if(rows, [&](const Row& row) { return row.time > longest_ * kRounding; });
  return rows;
}

std::vector<double> Correlator::times() const {
  std::vector<double> times;
  for (const Row& row : rows()) times.push_back(row.time);
  return times;
}

std::vector<std::int64_t> Correlator::reach() const {
  std::vector<std::int64_t> reach;
  for (const Row& row : rows()) {
    // A flux decorrelates quickly, so its products are independent even where their lags overlap.
    const std::size_t spacings = kind_ == Kind::kFlux ? 1 : row.point;
    reach.push_back(cycle_lags_.empty() ? static_cast<std::int64_t>(spacings << row.level) : 0);
  }
  return reach;
}

std::vector<double> Correlator::curve_at(Means means, std::size_t offset, double factor) const {
  std::vector<double> curve;
  for (const Row& row : rows()) curve.push_back(factor * mean(means, row.level, row.point, offset));
  return curve;
}

std::vector<double> Correlator::curve(Means means, double factor) const {
  return curve_at(means, 0, factor);
}

std::vector<double> Correlator::curve_of_term(Means means, std::size_t number,
                                              double factor) const {
  return curve_at(means, 2 + number, factor);
}

std::vector<double> Correlator::integral(Means means, double factor) const {
  std::vector<double> integral;
  for (const auto& [level, last, time] : rows()) {
    check_interruption(last);
    double sum = 0;
    for (std::size_t point = 0; point < last; ++point)
      sum += (mean(means, level, point) + mean(means, level, point + 1)) / 2;
    integral.push_back(last == 0 ? 0 : factor * sum * time / static_cast<double>(last));
  }
  return integral;
}

Footprint Correlator::footprint(double width, const Sampling& sampling, double other_bytes) const {
  const auto points = static_cast<double>(points_);
  double vectors = 0;
  double lags = 0;
  // A level gets half as many vectors as the one before, and keeps the last `points` of them.
  for (int level = 0; std::ldexp(1, level) <= sampling.count; ++level) {
    const double shortest_lag = std::ldexp(static_cast<double>(first_point(level)), level);
    if (shortest_lag * sampling.interval > longest_ * kRounding) break;
    vectors += std::min(points, std::floor(std::ldexp(sampling.count, -level)));
    lags += points;
  }
  const double curves = 1 + static_cast<double>(terms_);  // each lag also has its count
  Footprint all = sums_.footprint((curves + 1) * lags, curves * lags, sampling.count);
  all.held += sizeof(double) * width * vectors + other_bytes;
  return all;
}

void Correlator::state(Archive& archive) {
  archive.value("count", count_);
  archive.value("first time", first_time_);
  archive.value("last time", last_time_);
  std::uint64_t slots = history_.size();
  archive.value("slots", slots);
  history_.resize(slots);
  for (std::vector<double>& values : history_)
    part_ ? part_->state(archive, "slot", values) : archive.array("slot", values);
  archive.value("cycle start", cycle_start_);
  archive.array("cycle lags", cycle_lags_);
  sums_.state(archive);
  if (archive.optional_part("terms", has_terms())) {
    archive.value("", terms_);
  } else {
    terms_ = 0;
  }
}

Quantity lag_column(const Correlator& correlator, const Units& units) {
  return {"time", "time", unit_label(units, {.time = 1}), correlator.times(), "", "log"};
}

std::array<std::size_t, 2> rows_nearest(std::span<const double> times,
                                        std::array<double, 2> window) {
  const auto nearest = [&](double time) -> std::size_t {
    return std::ranges::min_element(times, {}, [&](double t) { return std::abs(t - time); }) -
           times.begin();
  };
  return {nearest(window[0]), nearest(window[1])};
}

void add_window(AnalysisResult& result, double start, double end) {
  for (const auto& [side, time] : {std::pair<std::string, double>("start", start), {"end", end}}) {
    result.values.push_back({.name = "window_" + side,
                             .label = side + " of the window",
                             .units = result.columns[0].units,
                             .data = {time},
                             .error = {0},
                             .settled = true});
  }
}

}  // namespace loup
