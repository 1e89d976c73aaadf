#include "dynamics/velocities.hpp"
#include "lammps/setup/values.hpp"

namespace loup::lammps {
namespace {

TemperatureGoal read_goal(Session& session, const Args& args) {
  const Group& group = session.group(args["GROUP"].text());
  if (args["bias"].is("yes") && !args["temp"]) fail("bias yes needs the keyword temp");
  session.world.weighed();
  return {group, args["TEMPERATURE"].not_negative(),
          args["temp"] ? session.thermometer(args["temp"].text()) : Thermometer{group},
          args["bias"].is("yes")};
}

void scale(Session& session, const Args& args) {
  session.world.wrap_moving_images();
  const TemperatureGoal goal = read_goal(session, args);
  session.world.edit_velocities(
      [&](const Domain& atoms) { scale_velocities(atoms, session.units, goal); });
}

void create(Session& session, const Args& args) {
  session.world.wrap_moving_images();
  const VelocityDraw draw{static_cast<std::uint64_t>(args["SEED"].integer(1)),
                          args["dist"].is("gaussian"), !args["mom"].is("no"), args["rot"].is("yes"),
                          args["sum"].is("yes")};
  const TemperatureGoal goal = read_goal(session, args);
  session.world.edit_velocities(
      [&](const Domain& atoms) { draw_velocities(atoms, session.units, goal, draw); });
}

void set_component(Session& session, const Args& args, int axis, const Value& value, double unit) {
  const bool adds = args["sum"].is("yes");
  session.world.edit_velocities([&](const Domain& atoms) {
    for_each_member(atoms, session.group(args["GROUP"].text()), [&](Block& block, std::size_t k) {
      double& velocity = block.velocity[k][axis];
      velocity = (adds ? velocity : 0) + unit * value.at(atoms.first_row(block) + k);
      if (axis >= atoms.box().dimension && velocity != 0) fail("in two dimensions vz must be 0");
    });
  });
}

/// A variable's value is in box units, whatever the keyword says.
void set_velocity(Session& session, const Args& args) {
  session.world.wrap_moving_images();
  const Argument& given = args["VELOCITY"];
  std::array<std::optional<Value>, 3> values;
  for (int k = 0; k < 3; ++k) {
    if (given.text(k) != "NULL") values[k] = value_of(session, given, k);
  }
  for (int k = 0; k < 3; ++k) {
    if (values[k])
      set_component(session, args, k, *values[k],
                    given.text(k).starts_with("v_") ? 1 : session.scale(args)[k]);
  }
}

void ramp(Session& session, const Args& args) {
  session.world.wrap_moving_images();
  const int axis = args["COMPONENT"].text()[1] - 'x';
  set_component(session, args, axis, ramp_in_space(session, args, axis), 1);
}

void zero(Session& session, const Args& args) {
  session.world.wrap_moving_images();
  session.world.weighed();
  const Group& group = session.group(args["GROUP"].text());
  session.world.edit_velocities([&](const Domain& atoms) {
    args["MOTION"].is("linear") ? stop_drift(atoms, group) : stop_rotation(atoms, group);
  });
}

}  // namespace

Commands velocity_commands() {
  const std::string keywords =
      " | dist=uniform,gaussian sum? mom? rot? temp:1 bias? loop=all,local,geom "
      "units=lattice,box";
  return {
      {"velocity GROUP create TEMPERATURE SEED" + keywords, create},
      {"velocity GROUP set VELOCITY:3" + keywords, set_velocity},
      {"velocity GROUP scale TEMPERATURE" + keywords, scale},
      {"velocity GROUP ramp COMPONENT=vx,vy,vz ENDS:2 ALONG BOUNDS:2" + keywords, ramp},
      {"velocity GROUP zero MOTION=linear,angular" + keywords, zero},
  };
}

}  // namespace loup::lammps
