#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "deck/tables.hpp"
#include "forces/fields.hpp"
#include "forces/formula_fields.hpp"

namespace loup::deck {
namespace {

using FieldReader = FieldPointer(Section& table, int dimension, const Group& group);

using FieldNumbers = std::span<const double>;

Vec3 vector_in(FieldNumbers numbers) { return {numbers[0], numbers[1], numbers[2]}; }

bool varies_in_space(const VectorControl& vector) {
  return std::ranges::any_of(vector, &Control::varies_in_space);
}

FieldPointer read_uniform(Section& table, int dimension, const Group& group) {
  const VectorControl value =
      read_vector_control(table, "acceleration", dimension, last_coordinate(dimension));
  if (varies_in_space(value)) return acceleration_by_position(value, group);
  return controlled_field({value.begin(), value.end()}, [group](FieldNumbers now) {
    return uniform_field(vector_in(now), group);
  });
}

FieldPointer read_force(Section& table, int dimension, const Group& group) {
  const VectorControl force =
      read_vector_control(table, "force", dimension, last_coordinate(dimension));
  std::optional<Control> energy =
      find_control(table, "energy", kAnyNumber, last_coordinate(dimension));
  if (energy || varies_in_space(force)) return force_by_position(force, std::move(energy), group);
  return controlled_field({force.begin(), force.end()}, [group](FieldNumbers now) {
    return constant_force(vector_in(now), group);
  });
}

FieldPointer read_central(Section& table, int dimension, const Group& group) {
  const Control gm = require_control(table, "gm", "1.0", kAnyNumber);
  const VectorControl centre =
      table.has("centre") ? read_vector_control(table, "centre", dimension) : VectorControl();
  return controlled_field({centre[0], centre[1], centre[2], gm}, [group](FieldNumbers now) {
    return central_field(now[3], vector_in(now), group);
  });
}

FieldPointer read_drag(Section& table, int /*dimension*/, const Group& group) {
  return controlled_field({require_control(table, "rate", "0.5", kNotNegative)},
                          [group](FieldNumbers now) { return drag(now[0], group); });
}

FieldPointer read_viscous(Section& table, int /*dimension*/, const Group& group) {
  return controlled_field({require_control(table, "gamma", "0.5", kNotNegative)},
                          [group](FieldNumbers now) { return viscous_force(now[0], group); });
}

FieldPointer read_set_force(Section& table, int dimension, const Group& group) {
  const VectorControl force = table.has("force") ? read_vector_control(table, "force", dimension,
                                                                       last_coordinate(dimension))
                                                 : VectorControl();
  const Axes axes = read_axes(table, "axes", dimension);
  if (varies_in_space(force)) return set_force_by_position(force, axes, group);
  return controlled_field({force.begin(), force.end()}, [axes, group](FieldNumbers now) {
    return set_force(vector_in(now), axes, group);
  });
}

FieldPointer read_average_force(Section& table, int dimension, const Group& group) {
  const VectorControl force =
      table.has("force") ? read_vector_control(table, "force", dimension) : VectorControl();
  const Axes axes = read_axes(table, "axes", dimension);
  return controlled_field({force.begin(), force.end()}, [axes, group](FieldNumbers now) {
    return average_force(vector_in(now), axes, group);
  });
}

FieldPointer read_field(Section& table, int dimension, const Groups& groups) {
  static const std::array<Style<FieldReader>, 7> styles{{
      {"uniform", {"acceleration"}, read_uniform},
      {"central", {"gm", "centre"}, read_central},
      {"drag", {"rate"}, read_drag},
      {"viscous", {"gamma"}, read_viscous},
      {"force", {"force", "energy"}, read_force},
      {"set-force", {"force", "axes"}, read_set_force},
      {"average-force", {"force", "axes"}, read_average_force},
  }};
  const auto& style = table.choose_style("style", styles, {"group"});
  return style.read(table, dimension, groups.find_fixed_or_following(table));
}

using WallReader = void(Section& table, const std::vector<Wall>& walls, Method& method);

template <FieldPointer (*kMake)(const Wall&, const PairParameters&)>
void read_soft_walls(Section& table, const std::vector<Wall>& walls, Method& method) {
  const Control epsilon = get_control(table, "epsilon", 1, kNotNegative);
  const Control sigma = get_control(table, "sigma", 1, kLength);
  const Control cutoff = require_control(table, "cutoff", "2.5", kLength);
  for (const Wall& wall : walls) {
    const auto make = [wall](FieldNumbers now) {
      Wall placed = wall;
      placed.position = now[0];
      return kMake(placed, {now[1], now[2], now[3]});
    };
    method.fields.push_back(controlled_field(
        {wall.path ? *wall.path : Control(wall.position), epsilon, sigma, cutoff}, make));
  }
}

std::vector<Wall> read_wall(Section& table, const Box& box, const Groups& groups, Method& method) {
  static const std::array<Style<WallReader>, 3> styles{{
      {"reflect",
       {},
       [](Section&, const std::vector<Wall>& walls, Method& m) {
         m.mirrors.insert(m.mirrors.end(), walls.begin(), walls.end());
       }},
      {"lj93", {"epsilon", "sigma", "cutoff"}, read_soft_walls<lj93_wall>},
      {"lj126", {"epsilon", "sigma", "cutoff"}, read_soft_walls<lj126_wall>},
  }};
  const auto& style =
      table.choose_style("style", styles, {"axis", "low", "high", "group", "name", "record_force"});
  const int axis = read_axis(table, "axis", box.dimension);
  if (box.periodic[axis]) {
    table.fail("axis",
               fmt::format("{} is periodic; a wall needs that axis \"open\" in system.boundary",
                           kAxisNames[axis]));
  }
  if (box.images_lean_along(axis))
    table.fail("axis",
               "the tilts shift the periodic images along this axis, and so through the wall");
  const Group group = groups.find(table);
  const std::string name = table.find<std::string>("name").value_or("");
  const bool is_recorded = read_record_force(table, name);
  std::vector<Wall> walls;
  for (const auto& [key, side] : {std::pair("low", 1.0), {"high", -1.0}}) {
    const std::optional<Control> position = find_control(table, key, kAnyNumber);
    if (!position) continue;
    Wall& wall = walls.emplace_back(Wall{axis, 0, side, group});
    if (is_recorded) wall.series = RecordedForces::series_name(name, key);
    if (position->is_constant()) {
      wall.position = position->at({});
    } else {
      wall.path = std::make_shared<const Control>(*position);
    }
  }
  if (walls.empty()) table.fail("low", "is missing; a wall needs low, high or both, as in low = 0");
  const bool has_fixed_gap = walls.size() == 2 && !walls[0].path && !walls[1].path;
  if (has_fixed_gap && walls[0].position >= walls[1].position)
    table.fail("high", "must be above low");
  if (const double edge = box.edges[axis];
      has_fixed_gap && edge > 0 &&
      std::abs(walls[1].position - walls[0].position - edge) > edge / 4) {
    table.warn(
        "high",
        fmt::format(
            "the walls are {:g} apart, but volume and pressure go by the box, which is {:g} long",
            walls[1].position - walls[0].position, edge));
  }
  style.read(table, walls, method);
  return walls;
}

}  // namespace

std::vector<Wall> read_fields(Section& parent, const Box& box, const Groups& groups,
                              Method& method) {
  std::vector<Wall> walls;
  for (Section& table : parent.tables("wall"))
    std::ranges::copy(read_wall(table, box, groups, method), std::back_inserter(walls));
  for (Section& table : parent.tables("field"))
    method.fields.push_back(read_field(table, box.dimension, groups));
  std::stable_partition(method.fields.begin(), method.fields.end(),
                        [](const FieldPointer& field) { return !field->uses_velocity(); });
  return walls;
}

}  // namespace loup::deck
