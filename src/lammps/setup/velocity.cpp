#include <cmath>

#include "core/random.hpp"
#include "lammps/setup/values.hpp"
#include "system/moments.hpp"

namespace loup::lammps {
namespace {

/// Calls `change(velocity, place)` for each atom of the command's group.
void for_each_velocity(Session& session, const Args& args,
                       const std::function<void(Vec3&, std::size_t)>& change) {
  const Group& group = session.group(args["GROUP"].text());
  System& atoms = session.world.edit_velocities();
  for (std::size_t p = 0; p < atoms.size(); ++p) {
    if (group.contains(p)) change(atoms.velocity[p], p);
  }
  if (atoms.box.dimension == 2 &&
      std::ranges::any_of(atoms.velocity, [](const Vec3& v) { return v[2] != 0; }))
    fail("in two dimensions vz must be 0");
}

/// The part of each velocity that a temperature does not count as heat. It is 0 without bias yes.
class Bias {
 public:
  Bias(Session& session, const Args& args) {
    if (!args["bias"].is("yes")) return;
    if (!args["temp"]) fail("bias yes needs the keyword temp");
    const Thermometer& thermometer = session.thermometer(args["temp"].text());
    measured_ = session.group(thermometer.group);
    inside_ = session.inside("all", thermometer.region);
    axes_ = thermometer.axes;
    drift_ = drift_of(session, thermometer);
  }

  /// Whether all of this component is bias.
  [[nodiscard]] bool hides(std::size_t p, int axis) const {
    return measured_.contains(p) && (!inside_.contains(p) || !axes_[axis]);
  }

  [[nodiscard]] Vec3 of(std::size_t p, Vec3 velocity) const {
    for (int k = 0; k < 3; ++k) {
      if (!hides(p, k)) velocity[k] = measured_.contains(p) ? drift_[k] : 0;
    }
    return velocity;
  }

 private:
  Group measured_;
  Group inside_;
  std::array<bool, 3> axes_{true, true, true};
  Vec3 drift_;
};

/// What the velocities must be multiplied by to have the command's temperature.
double scale_factor(Session& session, const Args& args) {
  const double wanted = args["TEMPERATURE"].not_negative();
  const double now = measure_heat(session, args["temp"] ? session.thermometer(args["temp"].text())
                                                        : Thermometer{args["GROUP"].text()})
                         .temperature;
  if (now == 0 && wanted > 0)
    fail("the group has no temperature to scale: it is at rest, or has no degrees of freedom");
  return wanted == 0 ? 0 : std::sqrt(wanted / now);
}

void scale(Session& session, const Args& args) {
  const Bias bias(session, args);
  const double factor = scale_factor(session, args);
  for_each_velocity(session, args, [&](Vec3& velocity, std::size_t p) {
    const Vec3 kept = bias.of(p, velocity);
    velocity = kept + factor * (velocity - kept);
  });
}

void create(Session& session, const Args& args) {
  const Group& group = session.group(args["GROUP"].text());
  const Random random(args["SEED"].integer(1), Purpose::kVelocities);
  const System& atoms = session.world.weighed();
  const Bias bias(session, args);
  const bool adds = args["sum"].is("yes");
  const std::vector<Vec3> before =
      adds || args["bias"].is("yes") ? atoms.velocity : std::vector<Vec3>();
  const bool is_normal = args["dist"].is("gaussian");
  for_each_velocity(session, args, [&](Vec3& velocity, std::size_t p) {
    const std::int64_t id = atoms.topology.id[p];
    velocity = (is_normal ? random.normal(id) : random.uniform(id) - Vec3(0.5, 0.5, 0.5)) *
               (1 / std::sqrt(mass_of(atoms, p)));
    if (atoms.box.dimension == 2) velocity[2] = 0;
  });
  if (!args["mom"].is("no"))
    stop_drift(session.world.edit_velocities(), group, session.world.team());
  if (args["rot"].is("yes"))
    stop_rotation(session.world.edit_velocities(), group, session.world.team());
  const double factor = scale_factor(session, args);
  for_each_velocity(session, args, [&](Vec3& velocity, std::size_t p) {
    for (int k = 0; k < 3; ++k) velocity[k] *= bias.hides(p, k) ? 0 : factor;
    if (!before.empty()) velocity += adds ? before[p] : bias.of(p, before[p]);
  });
}

void set_component(Session& session, const Args& args, int axis, const Value& value, double unit) {
  const bool adds = args["sum"].is("yes");
  for_each_velocity(session, args, [&](Vec3& velocity, std::size_t p) {
    velocity[axis] = (adds ? velocity[axis] : 0) + unit * value.at(p);
  });
}

/// A variable's value is in box units, whatever the keyword says.
void set_velocity(Session& session, const Args& args) {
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
  const int axis = args["COMPONENT"].text()[1] - 'x';
  set_component(session, args, axis, ramp_in_space(session, args, axis), 1);
}

void zero(Session& session, const Args& args) {
  session.world.weighed();
  const Group& group = session.group(args["GROUP"].text());
  if (args["MOTION"].is("linear"))
    return stop_drift(session.world.edit_velocities(), group, session.world.team());
  stop_rotation(session.world.edit_velocities(), group, session.world.team());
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
