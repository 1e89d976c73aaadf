// The fixes that add or replace forces, and the walls.

#include <algorithm>
#include <set>

#include "core/angles.hpp"
#include "forces/fields.hpp"
#include "forces/formula_fields.hpp"
#include "lammps/fixes/parameter.hpp"
#include "lammps/run/method_draft.hpp"

namespace loup::lammps {
namespace {

using MakeField = std::function<FieldPointer()>;

class FieldFix : public Fix {
 public:
  using Fix::Fix;

  void state(Archive& archive) override {
    Fix::state(archive);
    std::optional<Sums> last;
    if (!archive.loading() && session_.simulation.has_engine()) {
      Sums& all = last.emplace();
      for (std::size_t slot = 0; slot < all.size(); ++slot) all[slot] = sums(slot);
    }
    archive_items(archive, last);
    if (archive.loading()) loaded_sums_ = last;
  }

 protected:
  void put(MethodDraft& draft, std::size_t slot, bool varies, const MakeField& make) {
    const auto make_mid_step = [this, make] { return evaluate_mid_step(session_, make); };
    fields_.at(slot) =
        varies ? field_made_each_step(make_mid_step, style == "aveforce", session_.group(group))
               : make();
    draft.method.fields.push_back(fields_[slot]);
  }

  FieldSums sums(std::size_t slot) {
    if (loaded_sums_ && session_.world.has_loaded_forces()) return loaded_sums_->at(slot);
    return session_.world.sums_of(fields_.at(slot));
  }

 private:
  using Sums = std::array<FieldSums, 6>;

  std::array<FieldPointer, 6> fields_;
  std::optional<Sums> loaded_sums_;  // of the forces that a checkpoint held
};

/// setforce, addforce and aveforce. The vector is the total force on the group before the fix.
class GivenForce final : public FieldFix {
 public:
  GivenForce(Session& session, const Args& args)
      : FieldFix(session, args), region_(args["region"] ? args["region"].text() : "") {
    has_energy = style == "addforce";
    shape = {has_energy, Shape::kVector, 3, {true}};
    for (int k = 0; k < session.world.dimension(); ++k) {
      axes_[k] = has_energy || args["FORCE"].text(k) != "NULL";
      if (axes_[k]) force_[k] = FixParameter(args["FORCE"], k);
    }
    has_variables_ = std::ranges::any_of(force_, &FixParameter::varies);
    if (args["energy"]) energy_ = FixParameter(args["energy"]);
    if (args["energy"] && !(has_variables_ && energy_.varies()))
      fail("energy takes v_name, and only for a force that is given by variables");
    if (args["every"]) every_ = args["every"].integer(1);
  }

  void add_to(MethodDraft& draft) override {
    const bool varies = has_variables_ || every_ > 1;
    // A force that replaces nothing only adds up those that it finds.
    if (has_energy)
      put(draft, 1, false, [this] { return set_force({}, {}, session_.inside(group, region_)); });
    put(draft, 0, varies, [this] { return make_field(); });
  }

 private:
  FieldPointer make_field() {
    const Group members = session_.inside(group, region_);
    if (session_.clock.step % every_ != 0) return constant_force({}, members);
    if (style == "aveforce")
      return average_force(
          {force_[0].number(session_), force_[1].number(session_), force_[2].number(session_)},
          axes_, members);
    std::array<Value, 3> values;
    for (int k = 0; k < 3; ++k) values[k] = force_[k].value(session_);
    const auto differs = [](const Value& value) { return !value.each.empty(); };
    if (energy_.varies() || std::ranges::any_of(values, differs)) {
      std::optional<Value> energy;
      if (energy_.varies()) energy = energy_.value(session_);
      return force_by_rows(std::move(values), std::move(energy), has_energy ? Axes{} : axes_,
                           members);
    }
    const Vec3 force(values[0].number, values[1].number, values[2].number);
    return has_energy ? constant_force(force, members) : set_force(force, axes_, members);
  }

  void measure() override {
    const Vec3 found = sums(has_energy ? 1 : 0).force;
    result_ = {sums(0).energy, {1, {found.begin(), found.end()}}};
  }

  std::array<FixParameter, 3> force_;
  FixParameter energy_;
  bool has_variables_ = false;
  Axes axes_{};
  std::string region_;
  std::int64_t every_ = 1;
};

class Gravity final : public FieldFix {
 public:
  Gravity(Session& session, const Args& args)
      : FieldFix(session, args), kind_(args["KIND"].text()) {
    has_energy = true;
    shape = {.has_scalar = true, .extensive = {true}};

    values_.emplace_back(args["SIZE"]);
    for (std::size_t k = 1; k < args["KIND"].words.size(); ++k)
      values_.emplace_back(args["KIND"], k);
  }

  void add_to(MethodDraft& draft) override {
    if (!draft.has_dynamic_forces()) return;
    put(draft, 0, std::ranges::any_of(values_, &FixParameter::varies), [this] {
      return uniform_field(value(0) / session_.units.kinetic * direction(), session_.group(group));
    });
  }

 private:
  double value(std::size_t k) { return values_[k].number(session_); }

  Vec3 direction() {
    const bool is_flat = session_.world.dimension() == 2;
    if (kind_ == "vector") {
      const Vec3 along(value(1), value(2), is_flat ? 0 : value(3));
      if (norm(along) == 0) fail("fix {}: gravity has no direction", id);
      return along * (1 / norm(along));
    }
    const double phi = kind_ == "chute" ? 0 : value(1);
    const double theta = kind_ == "chute" ? 180 - value(1) : value(2);
    return direction_at(phi, theta, session_.world.dimension());
  }

  void measure() override { result_.scalar = sums(0).energy; }

  std::string kind_;
  std::vector<FixParameter> values_;
};

class Viscous final : public Fix {
 public:
  Viscous(Session& session, const Args& args)
      : Fix(session, args), gammas_(session.types(), args["GAMMA"].real()) {
    for (const Argument& option : args.all) {
      if (option.name == "scale")
        gammas_[option.integer(1, session.types()) - 1] = args["GAMMA"].real() * option.real(1);
    }
  }

  void add_to(MethodDraft& draft) override {
    const Group& members = session_.group(group);
    const Topology& topology = session_.world.topology();
    if (!draft.has_dynamic_forces()) return;
    for (const double gamma : std::set(gammas_.begin(), gammas_.end())) {
      draft.method.fields.push_back(viscous_force(
          gamma, {topology.size(), [&](std::size_t p) {
                    return members.contains(p) && gammas_[topology.type_at(p)] == gamma;
                  }}));
    }
  }

 private:
  std::vector<double> gammas_;
};

/// The vector is the force on each wall.
class Walls final : public FieldFix {
 public:
  Walls(Session& session, const Args& args) : FieldFix(session, args) {
    const Box& box = session.world.box();
    for (const Argument& option : args.all) {
      if (option.name.size() != 3 || option.name[0] < 'x') continue;
      const int axis = option.name[0] - 'x';
      const bool is_lower = option.name.ends_with("lo");
      if (axis >= box.dimension || box.periodic[axis])
        fail("a wall needs an axis that is not periodic");
      if (std::ranges::count(args.all, option.name, &Argument::name) > 1)
        fail("{} is given twice", option.name);
      Face& face = faces_.emplace_back(
          Face{{axis, (is_lower ? box.origin : box.upper_corner())[axis], is_lower ? 1.0 : -1.0}});
      if (!option.is("EDGE")) face.position = FixParameter(option, 0, session.scale(args)[axis]);
      if (style == "wall/reflect" && option.text().starts_with("v_"))
        fail("a reflecting wall that moves is not supported");
      if (style == "wall/reflect") continue;
      face.values = {FixParameter(option, 1), FixParameter(option, 2)};
      face.cutoff = option.positive(3);
    }
    if (faces_.empty()) fail("name a face, such as zlo");
    has_energy = style != "wall/reflect";
    if (has_energy) shape = {true, Shape::kVector, faces_.size(), {true}};
  }

  void add_to(MethodDraft& draft) override {
    for (std::size_t k = 0; k < faces_.size(); ++k) {
      const Face& face = faces_[k];
      if (session_.simulation.boundary.faces[face.wall.axis][0] == 'p')
        fail("fix {}: a wall needs an axis that is not periodic", id);
      if (session_.world.box().images_lean_along(face.wall.axis))
        fail("fix {}: the tilts shift the periodic images through the wall", id);
      if (!has_energy) {
        if (draft.task == Task::kMove || draft.task == Task::kMinimize)
          draft.method.mirrors.push_back(wall_of(face));
        continue;
      }
      put(draft, k,
          (face.position && face.position->varies()) ||
              std::ranges::any_of(face.values, &FixParameter::varies),
          [this, &face] {
            return (style == "wall/lj93" ? lj93_wall : lj126_wall)(
                wall_of(face),
                {face.values[0].number(session_), face.values[1].number(session_), face.cutoff});
          });
    }
  }

 private:
  struct Face {
    Wall wall;
    std::optional<FixParameter> position;
    std::array<FixParameter, 2> values;  // epsilon and sigma
    double cutoff = 0;
  };

  Wall wall_of(const Face& face) {
    return {face.wall.axis, face.position ? face.position->number(session_) : face.wall.position,
            face.wall.side, session_.group(group)};
  }

  void measure() override {
    Result result;
    for (std::size_t k = 0; k < faces_.size() && has_energy; ++k) {
      result.scalar += sums(k).energy;
      result.table.values.push_back(0 - sums(k).force[faces_[k].wall.axis]);
    }
    result_ = result;
  }

  std::vector<Face> faces_;
};

}  // namespace

Commands force_fixes() {
  return {
      {"fix ID GROUP setforce FORCE:3 | region:1", add_source<GivenForce>},
      {"fix ID GROUP addforce FORCE:3 | region:1 every:1 energy:1", add_source<GivenForce>},
      {"fix ID GROUP aveforce FORCE:3 | region:1", add_source<GivenForce>},
      {"fix ID GROUP gravity SIZE KIND=vector:3,chute:1,spherical:2", add_source<Gravity>},
      {"fix ID GROUP viscous GAMMA | scale:2", add_source<Viscous>},
      {"fix ID GROUP wall/reflect | xlo:1 xhi:1 ylo:1 yhi:1 zlo:1 zhi:1 units=lattice,box",
       add_source<Walls>},
      {"fix ID GROUP STYLE=wall/lj93,wall/lj126 | xlo:4 xhi:4 ylo:4 yhi:4 zlo:4 zhi:4 "
       "units=lattice,box fld=no pbc=no",
       add_source<Walls>},
  };
}

}  // namespace loup::lammps
