#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "potentials/curve.hpp"
#include "potentials/pair_style.hpp"

namespace loup {

/// The integrals of the energy and of r * force over all space beyond the cutoff.
struct PairTail {
  double energy = 0;
  double virial = 0;
};

/// A pair potential in units of its epsilon and sigma. Any number of pairs of types can share it.
class PairShape {
 public:
  /// The shape is a sum of these.
  struct Term {
    PairStylePointer style;
    std::vector<double> values;
    TablePointer table;
    // These two turn the shape's distance into the style's, and the style's energy into the
    // shape's.
    double length = 1, energy = 1;
    // A term ends by itself only if the terms of a model differ in how they end. The cutoff is in
    // the style's unit.
    double cutoff = HUGE_VAL;
    Truncation truncation = Truncation::kCut;
    bool has_tail = false;

    // NOLINTNEXTLINE(modernize-use-nullptr): it misreads the 0 in the generated comparison
    auto operator<=>(const Term&) const = default;
  };

  /// An energy that no pair reaches in a sound run. Lennard-Jones has it near half its sigma.
  static constexpr double kCoreEnergy = 1e4;

  /// `range` is the longest cutoff of the pairs that have this shape.
  PairShape(std::vector<Term> terms, double range);

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] double range() const { return range_; }

  /// For distances up to range(). Where it has no value, the results are not finite.
  void at(std::span<const double> distances, std::span<PotentialValue> values) const;
  [[nodiscard]] PotentialValue at(double distance) const;

  /// The longest distance at which the energy has risen to `height` or has no value; 0 if there is
  /// none. It is found on a grid, to a few percent.
  [[nodiscard]] double wall(double height) const;

  /// Where a repulsive core has its top, if the energy behind that falls without bound, as
  /// Buckingham's does; otherwise 0. It is found on the same grid.
  [[nodiscard]] double barrier() const;

  /// Estimates of a unit of energy and of length, for a potential that declares none. The energy is
  /// 0 if the potential is.
  struct Scales {
    double energy, length;
  };
  [[nodiscard]] Scales estimate_scales() const;

  /// Not finite if a term falls off too slowly.
  [[nodiscard]] PairTail tail(double cutoff, int dimension) const;

  /// One term as it is, with no end.
  [[nodiscard]] const Curve& curve(std::size_t term) const { return curves_[term]; }

  bool operator==(const PairShape& other) const {
    return terms_ == other.terms_ && range_ == other.range_;
  }

 private:
  struct Samples {
    std::vector<double> distances;  // falling from the range
    std::vector<PotentialValue> values;
  };
  [[nodiscard]] Samples sample() const;

  std::vector<Term> terms_;
  double range_;
  std::vector<Curve> curves_;
  std::vector<PotentialValue> ends_;  // what the truncation of each term takes away
};

/// The last distance inside a cutoff. A formula need not have a value at the cutoff itself, and
/// rounding must not take it beyond.
inline double just_inside(double cutoff) { return cutoff * (1 - 1e-15); }

/// `value` at the distance r, less what a truncation with the value `end` at the cutoff takes away.
inline PotentialValue truncated(const PotentialValue& value, double r, double cutoff,
                                const PotentialValue& end) {
  return {value.energy - end.energy + (r - cutoff) * end.force, value.force - end.force};
}

/// The `end` for truncated(), from the value at the cutoff.
inline PotentialValue end_for(Truncation truncation, const PotentialValue& value) {
  return {truncation == Truncation::kCut ? 0 : value.energy,
          truncation == Truncation::kForceShift ? value.force : 0};
}

}  // namespace loup
