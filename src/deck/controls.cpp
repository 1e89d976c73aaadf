#include "deck/controls.hpp"

#include <fmt/format.h>

#include <utility>

#include "deck/groups.hpp"
#include "loup/error.hpp"

namespace loup::deck {

std::optional<Control> find_control(Section& table, std::string_view key, Range range,
                                    Control::Input last) {
  std::optional<Formula> formula = table.find_formula(key, Control::inputs_up_to(last), range);
  if (!formula) return {};
  return Control(std::move(*formula), table.place(key), range.low, range.high);
}

Control require_control(Section& table, std::string_view key, std::string_view example,
                        Range range) {
  std::optional<Control> control = find_control(table, key, range);
  if (!control) table.fail_missing(key, example);
  return std::move(*control);
}

Control get_control(Section& table, std::string_view key, double fallback, Range range) {
  std::optional<Control> control = find_control(table, key, range);
  return control ? std::move(*control) : Control(table.get(key, fallback));
}

VectorControl read_vector_control(Section& table, std::string_view key, int dimension,
                                  Control::Input last) {
  const auto formulas = table.find_formulas(key, Control::inputs_up_to(last), kAnyNumber);
  if (!formulas) table.fail_missing(key, vector_example(dimension));
  VectorControl vector;
  for (std::size_t k = 0; k < std::min(formulas->size(), vector.size()); ++k)
    vector[k] = Control((*formulas)[k], table.place(key), kAnyNumber.low, kAnyNumber.high);
  check_vector(table, key, dimension, formulas->size(), !vector[2].is_zero());
  return vector;
}

StageEnds::StageEnds(const Schedule& schedule, const Stage& stage) {
  Stage placed{
      .steps = stage.steps, .method = {.dt = stage.method.dt}, .first_step = schedule.last_step()};
  Clock clock = schedule.clock_at(placed.first_step);
  placed.set_clock(clock);
  first_ = clock.tick(0);
  clock.step = clock.last;
  last_ = clock.tick(0);
}

void StageEnds::check(const Control& control) {
  uses_progress_ = uses_progress_ || control.uses_progress();
  if (control.varies_in_space()) return;
  for (const Tick& tick : {first_, last_}) {
    try {
      static_cast<void>(control.at(tick));
    } catch (const RunError& error) {
      throw InputError(fmt::format("{} (at step {})", error.what(), tick.step));
    }
  }
}

Setpoint StageEnds::read_setpoint(Section& table, std::string_view key, Range range) {
  if (table.has_list(key)) {
    const auto ends = table.require<std::vector<double>>(key, "", range);
    if (ends.size() != 2) table.fail(key, "needs one number, or two for a ramp, as in [2.0, 0.8]");
    uses_progress_ = uses_progress_ || ends[0] != ends[1];
    return {ends[0], ends[1]};
  }
  const Control control = require_control(table, key, "1.0", range);
  check(control);
  Setpoint setpoint{control.at(first_), control.at(last_)};
  if (!control.is_constant())
    setpoint.formula = [control](const Tick& tick) { return control.at(tick); };
  return setpoint;
}

}  // namespace loup::deck
