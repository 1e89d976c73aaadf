#include <fmt/format.h>

#include <algorithm>

#include "deck/table_options.hpp"
#include "deck/tables.hpp"
#include "dynamics/thermostats/styles.hpp"

// A stage's thermostats, and the pressure that its barostat or minimiser aims for.

namespace loup::deck {
namespace {

/// With `feeds_barostat`, a barostat takes its temperature from this thermostat.
ThermostatPointer read_thermostat(Section& table, int dimension, const Groups& groups,
                                  const Method& method, bool feeds_barostat, StageEnds& ends) {
  const std::vector<ThermostatStyle>& styles = thermostat_styles();
  std::vector<std::string> keys_of_styles;
  for (const ThermostatStyle& style : styles) {
    for (const std::string& key : style.keys) {
      if (std::ranges::count(keys_of_styles, key) == 0) keys_of_styles.push_back(key);
    }
  }
  std::vector<std::string> keys{"style", "temperature", "group", "axes"};
  keys.insert(keys.end(), keys_of_styles.begin(), keys_of_styles.end());
  table.allow(keys);
  if (table.peek<std::string>("style") == "v-rescale")
    table.fail("style", "the v-rescale of GROMACS is called \"bussi\" here");
  const ThermostatStyle& style = styles[table.choose("style", names_of(styles))];
  for (const std::string& key : keys_of_styles) {
    if (table.has(key) && std::ranges::count(style.keys, key) == 0)
      table.fail(key, fmt::format("means nothing to the {} thermostat", style.name));
  }
  // The ends of a formula do not show whether it reaches 0 in between, so its range has to say so.
  const bool is_formula = table.has("temperature") && table.node("temperature")->is_string();
  const bool allows_zero = style.allows_zero_temperature && !(feeds_barostat && is_formula);
  Thermostat::Coupling coupling{
      ends.read_setpoint(table, "temperature", allows_zero ? kNotNegative : kPositive),
      groups.find_fixed_or_following(table), read_axes(table, "axes", dimension),
      method.thermostats.size()};
  coupling.is_driven = method.deformation.has_value();
  TableOptions options(table);
  return style.read(options, std::move(coupling), method.dt);
}

/// By default, a pressure moves all edges that no deformation does.
Axes read_free_axes(Section& table, int dimension, const Method& method) {
  if (table.has("axes") || !method.deformation) return read_axes(table, "axes", dimension);
  Axes axes{};
  std::vector<std::string> names;
  for (int k = 0; k < dimension; ++k) {
    axes[k] = !method.deformation->paths[k];
    if (axes[k]) names.emplace_back(kShapeNames[k]);
  }
  if (names.empty()) table.fail("pressure", "has no edge to move, since all are deformed");
  table.record("axes", names);
  return axes;
}

/// The pressures, each from `read(key)`, and the axes that they move.
template <class Read>
Barostat::Settings read_pressures(Section& table, const Box& box, const Method& method,
                                  const Read& read) {
  Barostat::Settings barostat{.axes = {}, .linked = {}};
  for (int k = 0; k < 3; ++k) {
    const std::string key = fmt::format("pressure_{}", kAxisNames[k]);
    if (!table.has(key)) continue;
    if (k >= box.dimension) table.fail(key, "there is no z in two dimensions");
    for (const char* other : {"pressure", "axes", "coupled"}) {
      if (table.has(other))
        table.fail(other,
                   fmt::format("cannot be combined with {}, which moves that axis by itself", key));
    }
    barostat.pressure[k] = read(key);
    barostat.axes[k] = true;
  }
  for (int t = 0; t < 3; ++t) {
    const std::string key = fmt::format("pressure_{}", kShapeNames[3 + t]);
    if (!table.has(key)) continue;
    for (const int axis : kTiltAxes[t]) {
      if (axis >= box.dimension) table.fail(key, "there is no z in two dimensions");
      if (!box.periodic[axis])
        table.fail(key, fmt::format("needs {} to be periodic", kAxisNames[axis]));
    }
    barostat.pressure[3 + t] = read(key);
    barostat.tilts[t] = true;
  }
  if (barostat.axes == Axes{} && (barostat.tilts == Axes{} || table.has("pressure") ||
                                  table.has("axes") || table.has("coupled"))) {
    std::fill_n(barostat.pressure.begin(), 3, read("pressure"));
    barostat.axes = read_free_axes(table, box.dimension, method);
    if (table.get("coupled", true)) barostat.linked = barostat.axes;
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
  for (int part = 0; part < 6 && method.deformation; ++part) {
    const StrainPath& path = method.deformation->paths[part];
    if (path.keeps_volume && barostat.axes != Axes{})
      table.fail("pressure", "would change the volume, which the deformation is to keep");
    if (!path || !(part < 3 ? barostat.axes[part] : barostat.tilts[part - 3])) continue;
    const std::string key = fmt::format("pressure_{}", kShapeNames[part]);
    table.fail(
        table.has(key) ? key : "axes",
        fmt::format("{} cannot follow both a pressure and the deformation", kShapeNames[part]));
  }
  return barostat;
}

Barostat::Settings read_barostat(Section table, const Box& box, const Method& method,
                                 StageEnds& ends) {
  const double dt = method.dt;
  table.allow({"pressure", "pressure_x", "pressure_y", "pressure_z", "pressure_xy", "pressure_xz",
               "pressure_yz", "tau", "axes", "coupled", "chain", "drag"});
  Barostat::Settings barostat = read_pressures(table, box, method, [&](std::string_view key) {
    return ends.read_setpoint(table, key, kAnyNumber);
  });
  TableOptions options(table);
  barostat.tau = read_tau(options, "5.0", 2, dt);
  barostat.links = options.whole("chain", barostat.links, 1, 100);
  barostat.drag = table.get_added("drag", 0.0, {0, barostat.tau / dt});
  return barostat;
}

}  // namespace

std::optional<BoxRelaxation> read_box_relaxation(Section& table, const Box& box, const Units& units,
                                                 const Method& method) {
  bool has_pressure = false;
  for (const char* key : {"pressure", "pressure_x", "pressure_y", "pressure_z", "pressure_xy",
                          "pressure_xz", "pressure_yz"}) {
    if (table.has_list(key)) table.fail(key, "must be one number: a minimiser has no ramps");
    has_pressure = has_pressure || table.has(key);
  }
  if (!has_pressure) {
    for (const char* key : {"axes", "coupled", "max_strain"}) {
      if (table.has(key)) table.fail(key, "needs a pressure, without which the box stays as it is");
    }
    return {};
  }
  const Barostat::Settings given = read_pressures(table, box, method, [&](std::string_view key) {
    const auto pressure = table.require<double>(key, "1.0", kAnyNumber);
    return Setpoint{pressure, pressure};
  });
  BoxRelaxation relaxation{.axes = given.axes,
                           .linked = given.linked,
                           .max_strain = table.get("max_strain", 1e-3, {1e-12, 0.1}),
                           .tilts = given.tilts};
  for (int k = 0; k < 6; ++k) relaxation.pressure[k] = given.pressure[k].from / units.pressure;
  return relaxation;
}

void read_baths(Section& stage, const Box& box, const Groups& groups, StageEnds& ends,
                Method& method) {
  std::vector<Section> tables;
  if (stage.has("thermostat"))
    tables = stage.has_list("thermostat") ? stage.tables("thermostat")
                                          : std::vector{stage.table("thermostat")};
  for (Section& table : tables) {
    method.thermostats.push_back(
        read_thermostat(table, box.dimension, groups, method,
                        method.thermostats.empty() && stage.has("barostat"), ends));
  }
  if (const auto every = stage.find<std::int64_t>("zero_momentum_every", {1, kStepCount.high})) {
    method.momentum_removals.push_back({*every});
  }
  if (!stage.has("barostat")) return;
  method.barostat = make_mtk_barostat(read_barostat(stage.table("barostat"), box, method, ends));
  if (tables.empty() || std::min(method.thermostats[0]->coupling.temperature.from,
                                 method.thermostats[0]->coupling.temperature.to) == 0) {
    stage.fail("barostat", "needs a thermostat in the same stage, with a temperature above 0");
  }
}

}  // namespace loup::deck
