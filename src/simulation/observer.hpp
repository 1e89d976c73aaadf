#pragma once

#include <cstdint>
#include <functional>
#include <utility>

namespace loup {

/// A step that is never reached. It is small enough that adding two counts of steps cannot
/// overflow.
inline constexpr std::int64_t kNever = 4'000'000'000'000'000'000;

/// The steps at which something happens.
class Trigger {
 public:
  /// The multiples of `period`, and no step at all if that is 0.
  explicit Trigger(std::int64_t period = 0) : period_(period) {}

  /// The steps that a function gives one after another, each for the step before it.
  explicit Trigger(std::function<std::int64_t(std::int64_t)> next) : next_(std::move(next)) {}

  /// Whether `step` is a multiple of the period. It is false for a trigger that a function gives.
  [[nodiscard]] bool includes(std::int64_t step) const {
    return period_ > 0 && step % period_ == 0;
  }

  [[nodiscard]] std::int64_t next_after(std::int64_t step) const {
    if (next_) return next_(step);
    return period_ > 0 ? step - step % period_ + period_ : kNever;
  }

 private:
  std::int64_t period_ = 0;
  std::function<std::int64_t(std::int64_t)> next_;
};

/// Something that a Simulation calls at the end of some steps: a measurement, a writer, an edit or
/// a user's function.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Does what is due, and sets `next`. It returns false if it has given up because the run has to
  /// stop. It must then have changed nothing, since it is called again when the run resumes.
  virtual bool observe() = 0;

  /// Whether it will read an energy or a virial at step `next`, which is cheapest to measure along
  /// with the forces. A wrong answer costs time, but changes no result.
  [[nodiscard]] virtual bool needs_energy() const { return false; }

  /// Comes after each stretch of steps, before anyone observes. Timing decides how long a stretch
  /// is, so no result may depend on these calls.
  virtual void after_steps() {}

  std::int64_t next = kNever;      // the step at which it is due
  bool is_due_at_minimum = false;  // whether it is also due when a minimiser has converged
};

}  // namespace loup
