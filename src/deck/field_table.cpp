#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "deck/tables.hpp"
#include "forces/fields.hpp"

namespace loup::deck {
namespace {

using FieldReader = FieldPointer(Section& table, int dimension, const Group& group);

template <FieldPointer (*kMake)(const Vec3&, Axes, Group)>
FieldPointer read_replacement(Section& table, int dimension, const Group& group) {
  const Vec3 force = table.has("force") ? read_vector(table, "force", dimension) : Vec3();
  return kMake(force, read_axes(table, "axes", dimension), group);
}

FieldPointer read_field(Section& table, int dimension, const Groups& groups) {
  static const std::array<Style<FieldReader>, 7> styles{{
      {"uniform",
       {"acceleration"},
       [](Section& t, int d, const Group& g) {
         return uniform_field(read_vector(t, "acceleration", d), g);
       }},
      {"central",
       {"gm", "centre"},
       [](Section& t, int d, const Group& g) {
         const auto gm = t.require<double>("gm", "1.0", {-1e30, 1e30});
         return central_field(gm, t.has("centre") ? read_vector(t, "centre", d) : Vec3(), g);
       }},
      {"drag",
       {"rate"},
       [](Section& t, int, const Group& g) {
         return drag(t.require<double>("rate", "0.5", kNotNegative), g);
       }},
      {"viscous",
       {"gamma"},
       [](Section& t, int, const Group& g) {
         return viscous_force(t.require<double>("gamma", "0.5", kNotNegative), g);
       }},
      {"force",
       {"force"},
       [](Section& t, int d, const Group& g) {
         return constant_force(read_vector(t, "force", d), g);
       }},
      {"set-force", {"force", "axes"}, read_replacement<set_force>},
      {"average-force", {"force", "axes"}, read_replacement<average_force>},
  }};
  const auto& style = table.choose_style("style", styles, {"group"});
  return style.read(table, dimension, groups.find(table));
}

using WallReader = void(Section& table, const std::vector<Wall>& walls, Method& method);

template <FieldPointer (*kMake)(const Wall&, const PairParameters&)>
void read_soft_walls(Section& table, const std::vector<Wall>& walls, Method& method) {
  const PairParameters values{table.get("epsilon", 1.0, kNotNegative),
                              table.get("sigma", 1.0, kLength),
                              table.require<double>("cutoff", "2.5", kLength)};
  for (const Wall& wall : walls) method.fields.push_back(kMake(wall, values));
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
  const auto& style = table.choose_style("style", styles, {"axis", "low", "high", "group"});
  const int axis = read_axis(table, "axis", box.dimension);
  if (box.periodic[axis]) {
    table.fail("axis",
               fmt::format("{} is periodic; a wall needs that axis \"open\" in system.boundary",
                           kAxisNames[axis]));
  }
  const Group group = groups.find(table);
  std::vector<Wall> walls;
  for (const auto& [key, side] : {std::pair("low", 1.0), {"high", -1.0}}) {
    if (const auto position = table.find<double>(key, {-1e30, 1e30}))
      walls.push_back({axis, *position, side, group});
  }
  if (walls.empty()) table.fail("low", "is missing; a wall needs low, high or both, as in low = 0");
  if (walls.size() == 2 && walls[0].position >= walls[1].position)
    table.fail("high", "must be above low");
  if (const double edge = box.edges[axis];
      walls.size() == 2 && edge > 0 &&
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

std::vector<std::int64_t> read_pinned(Section& top, Section& system_table, System& system) {
  std::set<std::int64_t> pinned;
  const auto pin = [&](const Section& table, std::string_view key, std::int64_t id,
                       const Vec3& velocity) {
    const std::int64_t place = place_of_id(table, key, system.topology, id);
    const ranks::Slice held = system.held();
    system.velocity.resize(held.size());
    if (held.contains(place)) system.velocity[place - held.begin] = velocity;
    pinned.insert(place);
  };
  using Ids = std::vector<std::int64_t>;
  for (const std::int64_t id : system_table.find<Ids>("pinned").value_or(Ids()))
    pin(system_table, "pinned", id, {});
  if (!pinned.empty())
    warn_if_first_copy_only(system_table, "pinned", system.topology.id[*pinned.rbegin()]);
  std::set<std::int64_t> moved;
  std::vector<Section> moves = top.tables("move");
  for (Section& table : moves) {
    table.allow({"ids", "velocity"});
    const auto ids = table.require<Ids>("ids", "[17]");
    const Vec3 velocity = read_vector(table, "velocity", system.box.dimension);
    for (const std::int64_t id : ids) {
      if (!moved.insert(id).second)
        table.fail("ids", fmt::format("particle {} already has a velocity to move at", id));
      pin(table, "ids", id, velocity);
    }
  }
  if (!moved.empty()) warn_if_first_copy_only(moves.front(), "ids", *moved.rbegin());
  return {pinned.begin(), pinned.end()};
}

}  // namespace loup::deck
