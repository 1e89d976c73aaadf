// The fix that lets the minimiser change the box.

#include "lammps/fixes/pressures.hpp"
#include "lammps/run/method_draft.hpp"

namespace loup::lammps {
namespace {

class BoxRelax final : public Fix {
 public:
  BoxRelax(Session& session, const Args& args)
      : Fix(session, args), follows_box_(args["nreset"] && args["nreset"].integer(0) > 0) {
    const PressureKeywords given(args, session.world.dimension());
    std::optional<double> shared;
    for (int k = 0; k < 3; ++k) {
      relaxation_.axes[k] = given.of_axis[k] != nullptr;
      const double pressure = relaxation_.axes[k] ? given.of_axis[k]->real() : 0;
      relaxation_.pressure[k] = pressure / session.units.pressure;
      if (!given.linked[k]) continue;
      if (!relaxation_.axes[k] || shared.value_or(pressure) != pressure)
        fail("coupled axes need the same pressure");
      shared = pressure;
    }
    relaxation_.tilts = given.moving_tilts(session);
    for (int part = 3; part < 6; ++part) {
      if (relaxation_.tilts[part - 3])
        relaxation_.pressure[part] = given.target(part, 0) / session.units.pressure;
    }
    if (relaxation_.axes == Axes{} && relaxation_.tilts == Axes{})
      fail("box/relax needs a pressure: iso, aniso, tri, or that of an edge or a tilt");
    relaxation_.linked = given.linked;
    relaxation_.max_strain = args["vmax"] ? args["vmax"].positive() : 1e-4;

    const Box& box = session.world.box();
    require_periodic(box);
    relaxation_.fixed_point = fixed_point(args, box);
    relaxation_.held = held_tilts(args, box, relaxation_.tilts);
    first_cell_ = box.unflipped().cell();
    changes_box = takes_temperature = true;
    temperature = id + "_temp";
    add_own_compute(temperature, {"all", "temp"});
    add_own_compute(id + "_press", {"all", "pressure", temperature, "virial"});
    shape = {.has_scalar = true, .extensive = {true}};
  }

  void add_to(MethodDraft& draft) override {
    if (draft.task != Task::kMinimize) return;
    if (draft.method.minimizer->box) fail("fix {}: only one box/relax may be in force", id);
    const Box& box = session_.world.box();
    require_periodic(box);
    if (!draft.is_resumed) first_cell_ = box.unflipped().cell();
    if (session_.simulation.boundary.follows_particles() && norm(relaxation_.pressure) > 0)
      fail("fix {}: with s or m faces, box/relax supports only a pressure of 0; make them f", id);
    if (!follows_box_) relaxation_.reference = first_cell_;
    draft.method.minimizer->box = relaxation_;
  }

  void state(Archive& archive) override {
    Fix::state(archive);
    archive_items(archive, first_cell_.diagonal);
    if (session_.simulation.system().box.may_tilt) archive_items(archive, first_cell_.upper);
  }

 private:
  void require_periodic(const Box& box) const {
    for (int k = 0; k < 3; ++k) {
      if (relaxation_.axes[k] && !box.periodic[k])
        fail("fix {}: the {} axis is not periodic", id, kAxisNames[k]);
    }
  }

  void measure() override {
    const Box& box = session_.world.box();
    result_.scalar = relaxation_.work(box, follows_box_ ? box.unflipped().cell() : first_cell_);
  }

  bool follows_box_;  // the reference box is reset at every step
  BoxRelaxation relaxation_;
  Triangular first_cell_;
};

}  // namespace

Commands box_fixes() {
  return {
      {"fix ID GROUP box/relax | iso:1 aniso:1 tri:1 x:1 y:1 z:1 xy:1 xz:1 yz:1 scalexy? scalexz? "
       "scaleyz? couple=none,xyz,xy,yz,xz vmax:1 "
       "nreset:1 fixedpoint:3 dilate=all",
       add_source<BoxRelax>},
  };
}

}  // namespace loup::lammps
