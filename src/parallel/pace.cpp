#include "parallel/pace.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "parallel/ranks.hpp"

namespace loup {

const std::vector<double>& Pace::update(double work) {
  const double so_far = ranks::traffic().seconds;
  const double busy = watch_.lap() - (so_far - std::exchange(seconds_communicating_, so_far));
  if (speeds_.empty()) return speeds_ = std::vector(ranks::count(), 1.0);  // no step has been timed
  const std::vector<double> rates = ranks::gather(std::vector{work / std::max(busy, 1e-9)});
  const auto working = std::ranges::count_if(rates, [](double rate) { return rate > 0; });
  const double mean =
      std::accumulate(rates.begin(), rates.end(), 0.0) / static_cast<double>(working);
  for (std::size_t rank = 0; rank < rates.size(); ++rank) {
    // Smoothed and bounded, so that one pause, as for a frame, moves few blocks.
    const double speed = rates[rank] > 0 ? std::clamp(rates[rank] / mean, 0.5, 1.5) : 1;
    speeds_[rank] += 0.4 * (speed - speeds_[rank]);
  }
  return speeds_;
}

}  // namespace loup
