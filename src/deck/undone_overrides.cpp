#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "deck/tables.hpp"

// [system] only sets the start. Whoever sets its temperature or density on the command line mostly
// means the state that is measured, and a stage may decide that by itself.

namespace loup::deck {
namespace {

template <class Test>
std::optional<std::size_t> last_stage_with(const Schedule& schedule, const Test& test) {
  const std::vector<Stage>& stages = schedule.stages();
  for (std::size_t k = stages.size(); k-- > 0;) {
    if (stages[k].steps > 0 && test(stages[k].method)) return k;
  }
  return {};
}

void warn_of_temperature(const Section& system, const Schedule& schedule) {
  if (!system.has("temperature") || !system.is_overridden(*system.node("temperature"))) return;
  const auto index =
      last_stage_with(schedule, [](const Method& method) { return !method.thermostats.empty(); });
  if (!index) return;
  const Stage& stage = schedule.stages()[*index];
  const std::vector<ThermostatPointer>& thermostats = stage.method.thermostats;
  const std::optional<double> start = system.peek<double>("temperature");
  if (std::ranges::any_of(thermostats, [&](const ThermostatPointer& thermostat) {
        const Setpoint& temperature = thermostat->coupling.temperature;
        return temperature.from == start || temperature.to == start;
      }))
    return;
  system.warn(
      "temperature",
      fmt::format("only sets the first velocities, and the thermostat of {} then takes the "
                  "temperature to {:g}; to change that, set stage.{}.thermostat.{}temperature",
                  stage_title(stage, *index), thermostats[0]->coupling.temperature.to, *index + 1,
                  thermostats.size() > 1 ? "1." : ""));
}

/// Whether the density of a table, or of one in a list of tables, comes from the command line.
bool has_overridden_density(const Section& system, const toml::node& node) {
  if (const toml::array* list = node.as_array()) {
    return std::any_of(list->begin(), list->end(), [&](const toml::node& item) {
      return has_overridden_density(system, item);
    });
  }
  const toml::node* density = toml::node_view(node)["density"].node();
  return density != nullptr && system.is_overridden(*density);
}

void warn_of_density(const Section& system, const Schedule& schedule) {
  const auto index = last_stage_with(schedule, [](const Method& method) {
    if (method.minimizer && method.minimizer->box) return method.minimizer->box->axes != Axes{};
    return method.barostat && method.barostat->settings.axes != Axes{};
  });
  if (!index) return;
  const Stage& stage = schedule.stages()[*index];
  const auto warn = [&](std::string_view key) {
    system.warn(key, fmt::format("only sets the start, and the pressure of {} then decides the "
                                 "density; to change that, set the pressure in stage.{}.{}",
                                 stage_title(stage, *index), *index + 1,
                                 stage.method.barostat ? "barostat" : "minimize"));
  };
  for (const char* key : {"density", "box"}) {
    if (system.has(key) && system.is_overridden(*system.node(key))) warn(key);
  }
  for (const char* key : {"chains", "fill"}) {
    if (system.has(key) && has_overridden_density(system, *system.node(key)))
      warn(fmt::format("{}.density", key));
  }
}

}  // namespace

void warn_of_undone_overrides(const Section& system, const Schedule& schedule) {
  warn_of_temperature(system, schedule);
  warn_of_density(system, schedule);
}

}  // namespace loup::deck
