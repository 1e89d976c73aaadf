#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/vec3.hpp"
#include "parallel/team.hpp"
#include "system/bond_graph.hpp"

namespace loup {

struct Constraint {
  ParticlePair ends;
  double length = 0;
};

/// Finds the shifts of the particles that satisfy a set of distance constraints, by sweeping over
/// them. Constraints of one colour share no particle, so a colour is swept in parallel, and its
/// order does not matter.
class ConstraintSolver {
 public:
  /// One constraint. The caller fills in what the kind of solve needs.
  struct Row {
    std::array<std::uint32_t, 2> ends;  // places in particles()
    double length;
    Vec3 unshifted;  // the separation that the shifts are to correct
  };

  /// The rest of a row. Projection sweeps without it, which halves its traffic to memory.
  struct Line {
    Vec3 along;         // the present separation
    double gap;         // for a linear solve: what along . (difference of shifts) is to cancel
    double multiplier;  // result of a linear solve: the first end is pushed by this times `along`
  };

  /// An error of this size marks a constraint that further sweeps cannot satisfy.
  static constexpr double kHopeless = 1e300;

  /// The constraint that is furthest from holding, relative to its length.
  struct Worst {
    double error = 0;
    std::size_t row = 0;

    void operator+=(const Worst& other) {
      if (other.error > error) *this = other;
    }
  };

  ConstraintSolver(std::span<const Constraint> constraints, Team& team);

  [[nodiscard]] std::span<Row> rows() { return rows_; }
  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  [[nodiscard]] std::span<Line> lines() { return lines_; }
  [[nodiscard]] const std::vector<std::int64_t>& particles() const { return particles_; }
  [[nodiscard]] std::span<double> inverse_masses() { return inverse_masses_; }
  [[nodiscard]] std::span<const Vec3> shifts() const { return shifts_; }

  // Each sweeps until no error exceeds `tolerance`, or `sweeps` times.

  /// Moves both ends along the line between them until their distance is right.
  Worst project(double tolerance, std::int64_t sweeps);

  /// Likewise, but moves them along their present separation, as a constraint force would.
  Worst shake(double tolerance, std::int64_t sweeps);

  Worst solve_linear(double tolerance, std::int64_t sweeps);

 private:
  enum class Kind { kProjection, kShake, kLinear };

  template <Kind kKind, class Relax>
  Worst iterate(double tolerance, std::int64_t sweeps, const Relax& relax);

  Team& team_;
  std::vector<Row> rows_;  // by colour
  std::vector<Line> lines_;
  std::vector<std::size_t> colour_ends_;  // in rows_
  std::vector<std::int64_t> particles_;   // places in the topology
  std::vector<double> inverse_masses_;
  std::vector<Vec3> shifts_;
};

}  // namespace loup
