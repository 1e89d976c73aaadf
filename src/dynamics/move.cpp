#include "dynamics/move.hpp"

namespace loup {

Vec3 Move::at(double time) const {
  const Tick tick{.time = time};
  return {formulas[0].at(tick), formulas[1].at(tick), formulas[2].at(tick)};
}

Vec3 Move::mean_velocity(double from, double to, double dt) const {
  if (is_displacement) return 1 / dt * (at(to) - at(from));
  return 1.0 / 6 * (at(from) + 4 * at((from + to) / 2) + at(to));  // Simpson's rule
}

Vec3 Move::velocity(double time, double other) const {
  const Vec3 now = at(time);
  if (!is_displacement) return now;
  // This is the slope of the parabola through the two ends of the step and its middle.
  return 1 / (other - time) * (4 * (at((time + other) / 2) - now) - (at(other) - now));
}

}  // namespace loup
