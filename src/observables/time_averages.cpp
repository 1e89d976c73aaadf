#include "observables/time_averages.hpp"

#include <algorithm>
#include <numeric>

#include "loup/error.hpp"

namespace loup {

double sum_of(const std::vector<double>& series) {
  return std::accumulate(series.begin(), series.end(), 0.0);
}

double mean_of(const std::vector<double>& series) {
  return sum_of(series) / static_cast<double>(series.size());
}

double trapezoid_sum(const std::vector<double>& series) {
  return sum_of(series) - (series.front() + series.back()) / 2;
}

double slope_of(const std::vector<double>& series) {
  const auto n = static_cast<double>(series.size());
  double moment = 0;
  for (std::size_t k = 0; k < series.size(); ++k)
    moment += (static_cast<double>(k) - (n - 1) / 2) * series[k];
  return 12 * moment / (n * (n * n - 1));
}

std::vector<double> WindowAverage::add(const std::vector<double>& window) {
  if (!remembers()) sums_.clear();
  if (!sums_.empty() && sums_.size() != window.size())
    throw InputError("the number of values to average has changed");
  sums_.resize(window.size());
  const bool slides = remembers() && length_ < kAll;
  if (slides) windows_.push_back(window);
  const bool is_full = std::ssize(windows_) > length_;
  count_ = std::min(count_ + 1, static_cast<double>(length_));
  std::vector<double> mean(window.size());
  for (std::size_t k = 0; k < window.size(); ++k) {
    sums_[k] += window[k] - (is_full ? windows_[0][k] : 0);
    mean[k] = sums_[k] / count_;
  }
  if (is_full) windows_.pop_front();
  return mean;
}

void LagProducts::add(std::vector<double> sample) {
  history_.push_front(std::move(sample));
  if (history_.size() > counts_.size()) history_.pop_back();
  double* sum = sums_.data();
  for (std::size_t lag = 0; lag < history_.size(); ++lag) {
    ++counts_[lag];
    for (const auto [earlier, later] : pairs_)
      *sum++ += history_[lag][earlier] * history_[0][later];
  }
}

void LagProducts::restart() {
  std::ranges::fill(counts_, 0);
  std::ranges::fill(sums_, 0);
  std::vector<double> latest = std::move(history_.front());
  history_.clear();
  add(std::move(latest));
}

}  // namespace loup
