#include <fmt/format.h>

#include <algorithm>

#include "deck/tables.hpp"
#include "dynamics/thermostats/thermostat.hpp"

// A stage's thermostats, and the pressure that its barostat or minimiser aims for.

namespace loup::deck {
namespace {

constexpr Range kAnyNumber{-1e30, 1e30};
constexpr Range kChainLength{1, 100};

/// One number, or the first and the last.
Ramp read_ramp(Section& table, std::string_view key, Range range) {
  if (!table.has_list(key)) {
    const auto value = table.require<double>(key, "1.0", range);
    return {value, value};
  }
  const auto ends = table.require<std::vector<double>>(key, "", range);
  if (ends.size() != 2) table.fail(key, "needs one number, or two for a ramp, as in [2.0, 0.8]");
  return {ends[0], ends[1]};
}

double read_tau(Section& table, std::string_view example, double least_steps, double dt) {
  const auto tau = table.require<double>("tau", example, kPositive);
  if (tau < least_steps * dt)
    table.fail("tau", fmt::format("is a time, and must be at least {:g} time steps of {:g}",
                                  least_steps, dt));
  return tau;
}

Thermostat read_thermostat(Section& table, int dimension, const Groups& groups, double dt) {
  table.allow({"style", "temperature", "tau", "group", "axes", "chain", "drag", "every", "window",
               "fraction", "zero_net_noise"});
  if (table.peek<std::string>("style") == "v-rescale")
    table.fail("style", "the v-rescale of GROMACS is called \"bussi\" here");
  const std::vector<std::string> styles = names_of(thermostat_styles());
  Thermostat thermostat{styles[table.choose("style", styles)]};
  const bool has_chain = thermostat.style == "nose-hoover";
  const bool sets = thermostat.style == "rescale";
  for (const auto& [key, applies] : {std::pair("chain", has_chain),
                                     {"drag", has_chain},
                                     {"tau", !sets},
                                     {"every", sets},
                                     {"window", sets},
                                     {"fraction", sets},
                                     {"zero_net_noise", thermostat.style == "langevin"}}) {
    if (table.has(key) && !applies)
      table.fail(key, fmt::format("means nothing to the {} thermostat", thermostat.style));
  }
  thermostat.temperature = read_ramp(table, "temperature", has_chain ? kPositive : kNotNegative);
  thermostat.group = groups.find(table);
  thermostat.axes = read_axes(table, "axes", dimension);
  thermostat.zero_net_noise = table.find<bool>("zero_net_noise").value_or(false);
  if (has_chain)
    thermostat.chain =
        static_cast<int>(table.get<std::int64_t>("chain", thermostat.chain, kChainLength));
  if (sets) {
    thermostat.every = table.get("every", thermostat.every, {1, kStepCount.high});
    thermostat.window = table.get("window", thermostat.window, kNotNegative);
    thermostat.fraction = table.get("fraction", thermostat.fraction, {0, 1});
  } else {
    thermostat.tau = read_tau(table, "0.5", has_chain ? 2 : 0, dt);
  }
  if (has_chain) thermostat.drag = table.get_added("drag", 0.0, {0, thermostat.tau / dt});
  return thermostat;
}

/// The pressures, and the axes that they move.
Barostat read_pressures(Section& table, const Box& box) {
  Barostat barostat{.axes = {}};
  for (int k = 0; k < 3; ++k) {
    const std::string key = fmt::format("pressure_{}", kAxisNames[k]);
    if (!table.has(key)) continue;
    if (k >= box.dimension) table.fail(key, "there is no z in two dimensions");
    for (const char* other : {"pressure", "axes", "coupled"}) {
      if (table.has(other))
        table.fail(other,
                   fmt::format("cannot be combined with {}, which moves that axis by itself", key));
    }
    barostat.pressure[k] = read_ramp(table, key, kAnyNumber);
    barostat.axes[k] = true;
    barostat.coupled = false;
  }
  if (barostat.coupled) {
    barostat.pressure.fill(read_ramp(table, "pressure", kAnyNumber));
    barostat.axes = read_axes(table, "axes", box.dimension);
    barostat.coupled = table.get("coupled", true);
  }
  for (int k = 0; k < box.dimension; ++k) {
    if (barostat.axes[k] ? !box.periodic[k] : box.edges[k] == 0) {
      table.fail(
          "axes",
          fmt::format(
              barostat.axes[k]
                  ? fmt::runtime("a pressure moves only periodic axes, and {} is open")
                  : fmt::runtime("there is no volume, because {} has no length; give system.box"),
              kAxisNames[k]));
    }
  }
  return barostat;
}

Barostat read_barostat(Section table, const Box& box, double dt) {
  table.allow({"pressure", "pressure_x", "pressure_y", "pressure_z", "tau", "axes", "coupled",
               "chain", "drag"});
  Barostat barostat = read_pressures(table, box);
  barostat.tau = read_tau(table, "5.0", 2, dt);
  barostat.chain = static_cast<int>(table.get<std::int64_t>("chain", barostat.chain, kChainLength));
  barostat.drag = table.get_added("drag", 0.0, {0, barostat.tau / dt});
  return barostat;
}

}  // namespace

std::optional<BoxRelaxation> read_box_relaxation(Section& table, const Box& box,
                                                 const Units& units) {
  bool has_pressure = false;
  for (const char* key : {"pressure", "pressure_x", "pressure_y", "pressure_z"}) {
    if (table.has_list(key)) table.fail(key, "must be one number: a minimiser has no ramps");
    has_pressure = has_pressure || table.has(key);
  }
  if (!has_pressure) {
    for (const char* key : {"axes", "coupled", "max_strain"}) {
      if (table.has(key)) table.fail(key, "needs a pressure, without which the box stays as it is");
    }
    return {};
  }
  const Barostat given = read_pressures(table, box);
  BoxRelaxation relaxation{.axes = given.axes,
                           .linked = given.coupled ? given.axes : Axes{},
                           .max_strain = table.get("max_strain", 1e-3, {1e-12, 0.1})};
  for (int k = 0; k < 3; ++k) relaxation.pressure[k] = given.pressure[k].from / units.pressure;
  return relaxation;
}

void read_baths(Section& stage, const Box& box, const Groups& groups, Method& method) {
  std::vector<Section> tables;
  if (stage.has("thermostat"))
    tables = stage.has_list("thermostat") ? stage.tables("thermostat")
                                          : std::vector{stage.table("thermostat")};
  for (Section& table : tables) {
    method.thermostats.push_back(read_thermostat(table, box.dimension, groups, method.dt));
    method.thermostats.back().stream = method.thermostats.size() - 1;
  }
  if (const auto every = stage.find<std::int64_t>("zero_momentum_every", {1, kStepCount.high})) {
    method.momentum_removals.push_back({*every});
  }
  if (!stage.has("barostat")) return;
  method.barostat = read_barostat(stage.table("barostat"), box, method.dt);
  if (tables.empty() ||
      std::min(method.thermostats[0].temperature.from, method.thermostats[0].temperature.to) == 0) {
    stage.fail("barostat", "needs a thermostat in the same stage, with a temperature above 0");
  }
}

}  // namespace loup::deck
