#pragma once

#include <algorithm>
#include <utility>

#include "core/stopwatch.hpp"
#include "parallel/team.hpp"

namespace loup {

/// Decides whether the leading thread should take the steps of a very small system alone.
///
/// A step of a few microseconds can lose more to its barriers than a second thread gains. That
/// depends on how far apart the cores are, which can change during a run, so it is timed. No result
/// depends on the choice, because a block is computed alike by any thread.
class SoloChoice {
 public:
  /// Lives during a stretch of steps. What comes between stretches keeps all threads.
  class Steps {
   public:
    Steps(SoloChoice& choice, Team& team) : choice_(choice), team_(team) {
      if (team.size() == 1) return;
      team.set_solo(choice.is_solo_);
      choice.watch_.set(choice.seconds_);
    }
    Steps(const Steps&) = delete;
    Steps& operator=(const Steps&) = delete;
    ~Steps() {
      if (team_.size() == 1) return;
      choice_.seconds_ = choice_.watch_.seconds();
      team_.set_solo(false);
    }

    void count_one() {
      if (team_.size() > 1 && ++choice_.steps_ == kSteps)
        team_.set_solo(choice_.after(choice_.watch_.lap() / std::exchange(choice_.steps_, 0)));
    }

   private:
    SoloChoice& choice_;
    Team& team_;
  };

  /// Takes the mean seconds of the last steps, and returns whether to take the next ones alone.
  bool after(double seconds) {
    (is_solo_ ? alone_ : together_) = seconds;
    const bool prefers_solo = alone_ > 0 && alone_ < std::min(together_, kLongestStep);
    if (is_solo_ != prefers_solo) {
      // The worse the other way has proved, the later it is tried again. Trials so cost under 1%.
      const double loss = std::max(alone_, together_) / std::min(alone_, together_) - 1;
      until_trial_ = 8 + 150 * std::min(loss, 4.0);
      return is_solo_ = prefers_solo;
    }
    if ((is_solo_ || seconds < kLongestStep) && --until_trial_ <= 0) {
      until_trial_ = 8;
      is_solo_ = !is_solo_;
    }
    return is_solo_;
  }

 private:
  static constexpr int kSteps = 128;             // that are timed together
  static constexpr double kLongestStep = 25e-6;  // beyond which the barriers are a small part

  Stopwatch watch_;
  double seconds_ = 0;  // of the steps that have been counted
  int steps_ = 0;
  bool is_solo_ = false;
  double alone_ = 0;  // the last time of a step in each way; 0 until it has been tried
  double together_ = 0;
  double until_trial_ = 4;  // in calls
};

}  // namespace loup
