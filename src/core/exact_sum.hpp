#pragma once

#include <cmath>
#include <numbers>

namespace loup {

/// Rounds terms so that their sum has no rounding error, and so is the same in any order.
///
/// An analysis of saved frames meets the particles in another order than the run did, and must
/// still give the run's results. Each term loses about as much as it would in any sum of that size.
class ExactTerms {
 public:
  /// No partial sum may exceed `bound` in size.
  explicit ExactTerms(double bound) {
    // The bound may itself be a sum whose last bits depend on the order. The odd factor keeps round
    // numbers away from the powers of two, where those bits would decide the exponent.
    if (bound > 0 && std::isfinite(bound))
      offset_ = std::ldexp(3.0, std::ilogb(std::numbers::sqrt2 * bound) + 1);
  }

  /// All sums with the offset have one exponent, so all terms are rounded to the same last place.
  double operator()(double term) const { return (term + offset_) - offset_; }

 private:
  double offset_ = 0;
};

}  // namespace loup
