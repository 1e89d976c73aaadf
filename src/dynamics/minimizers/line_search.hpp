#pragma once

#include <optional>
#include <vector>

#include "dynamics/minimizers/minimizer.hpp"
#include "dynamics/minimizers/search_vector.hpp"

namespace loup {

/// A minimiser that chooses a direction in each step, and goes along it until the slope of the
/// energy has become small.
///
/// The search reads only the slope, which is minus the forces times the direction. Near a minimum
/// the changes of the energy are lost in rounding long before the forces are. And the energy of a
/// cut potential jumps, while some fields report none.
///
/// As long as particles overlap, the direction is just their forces with each one capped, so that
/// all overlaps are undone at once and not only the worst.
class LineSearch : public Minimizer {
 public:
  using Minimizer::Minimizer;

  void step(const Tick& tick) final;
  void interrupt() final;
  [[nodiscard]] Descent last_descent() const final { return memory_.descent; }
  void state(Archive& archive) final;

 protected:
  /// Sets direction_ from force_, and copies that to last_force_. `last_length` says how far the
  /// last step went along the last direction, and is 0 if the style must start afresh. Returns the
  /// length to try first, if the style knows one.
  virtual std::optional<double> choose_direction(double last_length) = 0;

  /// The search ends once the slope is at most this part of what it was at first.
  [[nodiscard]] virtual double slope_ratio() const = 0;

  virtual void own_state(Archive& /*archive*/) {}

  SearchVector force_{domain};  // it is zero for particles that are not free
  SearchVector last_force_{domain};
  SearchVector direction_{domain};

 private:
  struct Survey {
    double slope = 0;
    double largest_force = 0;

    void operator+=(const Survey& other) {
      *this = {slope + other.slope, std::max(largest_force, other.largest_force)};
    }
  };

  /// What holds along one direction.
  struct Line {
    double slope = 0;               // at its start
    double largest_move = 0;        // of a particle, for a length of 1
    double longest = HUGE_VAL;      // that the limits allow
    double tautest = 0;             // the largest part of its limit that a bond has reached
    double largest_coordinate = 0;  // which decides how small a move is lost in rounding

    void operator+=(const Line& other);
  };

  /// What one step hands to the next.
  struct Memory {
    double length = 0;  // 0 to start afresh
    double fall = 0;    // the length times the first slope, which the next search aims at too
    double spacing = 0;
    Vec3 first_edges;
    Descent descent;
  };

  Survey survey();
  void cap_direction();
  Line measure_line();
  void limit_by_box(Line& line);
  double search(const Line& line, double first_length, const Tick& tick);
  void move_by(double length);
  [[nodiscard]] double force_of_overlap() const;

  Memory memory_;
  Triangular stretch_;  // of the box, since the search began; the direction stretches with it
  std::optional<Survey> now_;  // of the present forces
};

}  // namespace loup
