#include "formula/control.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "loup/error.hpp"

namespace loup {

std::vector<std::string> Control::inputs_up_to(Input last) {
  std::vector<std::string> names{"time", "step", "progress", "x", "y", "z"};
  names.resize(static_cast<std::size_t>(last) + 1);
  return names;
}

Control::Control(Formula formula, std::string place, double low, double high)
    : formula_(std::move(formula)), place_(std::move(place)), low_(low), high_(high) {}

double Control::at(const Tick& tick) const {
  const std::array<double, kInputCount> inputs{tick.time, static_cast<double>(tick.step),
                                               tick.progress};
  const double value = formula_.number(inputs);
  if (!allows(value)) refuse(value, fmt::format("time {:g}", tick.time));
  return value;
}

void Control::at(const Tick& tick, const std::array<std::span<const double>, 3>& points,
                 std::span<double> values) const {
  if (values.empty()) return;
  const std::array<Operand, kInputCount> inputs{{{tick.time},
                                                 {static_cast<double>(tick.step)},
                                                 {tick.progress},
                                                 {0, points[0]},
                                                 {0, points[1]},
                                                 {0, points[2]}}};
  formula_.evaluate(inputs, values);
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (allows(values[n])) continue;
    refuse(values[n], fmt::format("time {:g} and the point ({:g}, {:g}, {:g})", tick.time,
                                  points[0][n], points[1][n], points[2][n]));
  }
}

void Control::refuse(double value, const std::string& where) const {
  const std::string formula = fmt::format("{}: the formula {}", place_, excerpt(formula_.text()));
  if (!std::isfinite(value))
    throw RunError(fmt::format("{} has no finite value at {}", formula, where));
  const std::string wanted = value > high_            ? fmt::format("at most {:g}", high_)
                             : low_ > 0 && value <= 0 ? "above 0"
                                                      : fmt::format("at least {:g}", low_);
  throw RunError(fmt::format("{} gives {:g} at {}, and must be {}", formula, value, where, wanted));
}

}  // namespace loup
