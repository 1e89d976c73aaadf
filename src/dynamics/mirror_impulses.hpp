#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/state.hpp"

namespace loup {

/// The momentum that each mirror (a reflecting wall) has taken from the particles over some time. A
/// mirror acts through single collisions, so the force on it has a meaning only as a mean over
/// time.
class MirrorImpulses {
 public:
  explicit MirrorImpulses(std::size_t mirrors = 0) : impulses_(mirrors) {}

  /// Comes before the collisions of each drift.
  void pass_time(double dt) {
    if (is_closed_) {
      std::ranges::fill(impulses_, 0.0);
      time_ = 0;
      is_closed_ = false;
    }
    time_ += dt;
  }
  void add(std::size_t mirror, double impulse) { impulses_[mirror] += impulse; }

  /// Makes the next drift begin a new mean. Until then the old one can still be read, as a run
  /// that resumes at this step has to.
  void close() { is_closed_ = true; }

  /// 0 until some time has passed.
  [[nodiscard]] double mean_force(std::size_t mirror) const {
    return time_ > 0 ? impulses_[mirror] / time_ : 0;
  }

  void state(Archive& archive) {
    archive.array("impulses", impulses_);
    archive.value("time", time_);
    archive.value("is closed", is_closed_);
  }

 private:
  std::vector<double> impulses_;
  double time_ = 0;
  bool is_closed_ = false;
};

}  // namespace loup
