#pragma once

#include <chrono>

namespace loup {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return Seconds(Clock::now() - start_).count(); }

  /// Goes on from this reading.
  void set(double seconds) {
    start_ = Clock::now() - std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
  }

  /// Returns the time so far and starts again.
  double lap() {
    const Clock::time_point before = start_;
    start_ = Clock::now();
    return Seconds(start_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;
  Clock::time_point start_ = Clock::now();
};

}  // namespace loup
