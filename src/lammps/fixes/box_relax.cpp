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
    if (relaxation_.axes == Axes{}) fail("box/relax needs a pressure: iso, aniso, x, y or z");
    relaxation_.linked = given.linked;
    relaxation_.max_strain = args["vmax"] ? args["vmax"].positive() : 1e-4;

    const Box& box = session.world.box();
    require_periodic(box);
    relaxation_.fixed_point = fixed_point(args, box);
    first_edges_ = box.edges;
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
    if (!draft.is_resumed) first_edges_ = box.edges;
    if (session_.simulation.boundary.follows_particles() && norm(relaxation_.pressure) > 0)
      fail("fix {}: with s or m faces, box/relax supports only a pressure of 0; make them f", id);
    if (!follows_box_) relaxation_.reference = first_edges_;
    draft.method.minimizer->box = relaxation_;
  }

  void state(Archive& archive) override {
    Fix::state(archive);
    archive_items(archive, first_edges_);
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
    result_.scalar = relaxation_.work(box, follows_box_ ? box.edges : first_edges_);
  }

  bool follows_box_;  // the reference box is reset at every step
  BoxRelaxation relaxation_;
  Vec3 first_edges_;
};

}  // namespace

Commands box_fixes() {
  return {
      {"fix ID GROUP box/relax | iso:1 aniso:1 x:1 y:1 z:1 couple=none,xyz,xy,yz,xz vmax:1 "
       "nreset:1 fixedpoint:3 dilate=all",
       add_source<BoxRelax>},
  };
}

}  // namespace loup::lammps
