#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/tick.hpp"
#include "formula/formula.hpp"

namespace loup {

/// A number that steers a run, such as a wall's position: a constant, or a formula of the time and
/// perhaps of a particle's position. It knows its range and where in the input it was given.
class Control {
 public:
  /// The inputs of its formula, in their order.
  enum Input : std::uint8_t { kTime, kStep, kProgress, kX, kY, kZ, kInputCount };

  /// The names of the inputs up to `last`, for the parser.
  static std::vector<std::string> inputs_up_to(Input last);

  explicit Control(double number = 0) : formula_(number) {}
  Control(Formula formula, std::string place, double low, double high);

  [[nodiscard]] bool uses(Input input) const { return formula_.uses(input); }
  [[nodiscard]] bool is_constant() const { return !formula_.uses_inputs(); }
  [[nodiscard]] bool is_zero() const { return is_constant() && at({}) == 0; }
  [[nodiscard]] bool uses_progress() const { return uses(kProgress); }
  [[nodiscard]] bool varies_in_time() const {
    return uses(kTime) || uses(kStep) || uses(kProgress);
  }
  [[nodiscard]] bool varies_in_space() const { return uses(kX) || uses(kY) || uses(kZ); }

  // These two throw a RunError that names the place, if a value is not a number within the range.

  /// For a formula that does not vary in space.
  [[nodiscard]] double at(const Tick& tick) const;
  /// For many points at once. `points` holds all their x, all their y and all their z.
  void at(const Tick& tick, const std::array<std::span<const double>, 3>& points,
          std::span<double> values) const;

 private:
  [[nodiscard]] bool allows(double value) const { return value >= low_ && value <= high_; }
  [[noreturn]] void refuse(double value, const std::string& where) const;

  Formula formula_;
  std::string place_;
  double low_ = -1e30;
  double high_ = 1e30;
};

/// One for each axis.
using VectorControl = std::array<Control, 3>;

}  // namespace loup
