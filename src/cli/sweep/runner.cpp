#include "cli/sweep/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/log.hpp"
#include "core/machine.hpp"
#include "parallel/simd.hpp"
#include "parallel/threads.hpp"

namespace loup::cli {
namespace {

int threads_of_sweep(const RunOptions& options) {
  return std::min(wanted_threads(options.threads), usable_cores());
}

}  // namespace

int check_points(const SweepInput& input, const std::vector<Point>& points,
                 const RunOptions& options) {
  find_simd_target(options.simd);
  double side_by_side =
      std::min<double>(threads_of_sweep(options), static_cast<double>(points.size()));
  for (const Point& point : points)
    side_by_side = std::min(side_by_side, input.check(point, options));
  return std::max(1, static_cast<int>(side_by_side));
}

int run_points(const SweepInput& input, const std::vector<Point>& points, std::size_t total,
               RunOptions options, int jobs) {
  options.threads = threads_of_sweep(options) / jobs;
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stopped{false};
  std::atomic<int> failure{kFinished};
  const auto work = [&] {
    for (std::size_t k = next++; k < points.size() && !stopped; k = next++) {
      try {
        const auto [status, words] = input.run(points[k], options, jobs == 1);
        if (status == kStoppedEarly) {
          stopped = true;
        } else if (status != kFinished) {
          failure = status;
        }
        log::info(fmt::format("point {} of {}: {}", points[k].number, total, words));
      } catch (const std::exception& problem) {
        failure = dynamic_cast<const InputError*>(&problem) != nullptr ? kBadInput : kFailed;
        log::error(fmt::format("point {}: {}", points[k].number, problem.what()));
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (int job = 1; job < jobs; ++job) {
      others.emplace_back([&] {
        unbind_this_thread();
        work();
      });
    }
    work();
  }
  return stopped ? kStoppedEarly : failure.load();
}

}  // namespace loup::cli
