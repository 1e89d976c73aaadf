#pragma once

#include <cmath>
#include <string>

namespace loup {

/// Stands for a value that has not been given.
inline constexpr double kNotGiven = NAN;
inline bool is_given(double value) { return !std::isnan(value); }

/// One number of a potential, as its style declares it.
struct Parameter {
  enum Sign { kAny, kNotNegative, kPositive, kFlag };

  /// How its value for unlike types follows from those for like types.
  enum Mix {
    kUnmixed,
    kGeometric,
    kArithmetic,
    kLikeEpsilon,    // a geometric mean, which is negative if either value is
    kLikeSigma,      // by the mixing rule in force; the sixth-power rule weights epsilon with it
    kLikeLength,     // by the mixing rule in force
    kInverseSquare,  // it is 1 / sigma^2
  };

  struct Dimension {
    int energy = 0;
    int length = 0;
  };

  std::string name;
  Dimension dimension;
  Sign sign = kAny;
  Mix mix = kUnmixed;
  double fallback = kNotGiven;  // for a deck that leaves it out
};

}  // namespace loup
