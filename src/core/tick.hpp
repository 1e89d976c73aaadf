#pragma once

#include <cstdint>
#include <functional>

namespace loup {

/// The step that is being taken, as forces, thermostats and integrators see it.
struct Tick {
  std::int64_t step = 0;   // the step that it ends at
  std::int64_t count = 0;  // keys the random numbers, so unlike the step it never repeats
  double progress = 0;     // runs from 0 to 1 over a stage
  bool measure = false;    // whether the energy and the virial are wanted afterwards
  double time = 0;         // at its end
  double start_time = 0;   // of its stage
};

/// A value that a stage is told to follow, such as a temperature: a constant, an even ramp from one
/// value to another, or a formula.
struct Setpoint {
  double from = 0;
  double to = 0;
  std::function<double(const Tick&)> formula;  // if there is one, `from` and `to` are its two ends

  [[nodiscard]] double at(const Tick& tick) const {
    return formula ? formula(tick) : from + tick.progress * (to - from);
  }
  [[nodiscard]] bool varies() const { return formula || from != to; }
};

}  // namespace loup
