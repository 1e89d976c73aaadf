// The fixes that integrate, and those that hold a temperature, a pressure or the momentum.

#include <algorithm>
#include <cmath>

#include "lammps/fixes/pressures.hpp"
#include "lammps/fixes/quantity.hpp"
#include "lammps/run/recipe.hpp"
#include "lammps/setup/memory_archive.hpp"
#include "simulation/engine.hpp"
#include "system/moments.hpp"

namespace loup::lammps {
namespace {

class Nve final : public Fix {
 public:
  Nve(Session& session, const Args& args) : Fix(session, args) {
    if (args["XMAX"]) limit_ = args["XMAX"].positive();
  }

  void add_to(Recipe& recipe) override {
    recipe.movers.push_back(this);
    if (!limit_) return;
    if (recipe.method.max_move.value_or(*limit_) != *limit_)
      fail("all nve/limit fixes must have the same limit");
    recipe.method.max_move = limit_;
    recipe.limiters.push_back(this);
  }

 private:
  std::optional<double> limit_;
};

/// Its scalar is the energy that it has taken.
class Bath : public Fix {
 public:
  Bath(Session& session, const Args& args) : Fix(session, args) {
    static const std::map<std::string, std::string> styles{{"nvt", "nose-hoover"},
                                                           {"npt", "nose-hoover"},
                                                           {"temp/csvr", "bussi"},
                                                           {"temp/berendsen", "berendsen"},
                                                           {"temp/rescale", "rescale"}};
    thermostat_.style = styles.at(style);
    thermostat_.stream = noise_stream(id, args["SEED"]);
    shape = {.has_scalar = true, .extensive = {true}};
    is_bath = takes_temperature = true;
    read_settings(args);
    temperature = id + "_temp";
    add_own_compute(temperature, {style == "npt" ? "all" : group, "temp"});
  }

  void add_to(Recipe& recipe) override {
    Thermostat thermostat = thermostat_;
    aim(thermostat);
    if (target_.varies() || !session_.thermometer(temperature).region.empty()) {
      thermostat.update = [this](Thermostat& acting) {
        if (session_.clock.step % acting.every == 0) look_mid_step(session_, [&] { aim(acting); });
      };
    }
    if (recipe.task == Task::kMove) warn_if_at_rest();
    if (thermostat.style == "nose-hoover") recipe.movers.push_back(this);
    recipe.method.thermostats.push_back(thermostat);
  }

  void enter(Engine& engine) override {
    if (engine.method().thermostats.empty()) return;  // it sleeps through a minimisation
    baths_ = &engine.baths();
    MemoryArchive archive(memory_, true);
    baths_->carry(thermostat_.stream, memory_.empty() ? nullptr : &archive);
  }

  void leave() override {
    measure();
    baths_ = nullptr;
  }

  void state(MemoryArchive& archive) override {
    measure();
    archive.array("memory", memory_);
    archive.value("heat", result_.scalar);
  }

 protected:
  Thermostat thermostat_;

 private:
  void read_settings(const Args& args) {
    const bool has_chain = thermostat_.style == "nose-hoover";
    const Argument& temp = args[has_chain ? "temp" : "TEMP"];
    if (!temp) fail("{} needs the keyword temp", style);
    target_ = Quantity(temp);
    if (has_chain) {
      thermostat_.temperature = {temp.positive(0), temp.positive(1)};
      thermostat_.tau = temp.positive(2);
      if (args["drag"]) thermostat_.drag = args["drag"].not_negative();
      if (args["tchain"]) thermostat_.chain = static_cast<int>(args["tchain"].integer(1, 100));
    } else if (!target_.varies()) {
      thermostat_.temperature = {temp.not_negative(0), temp.not_negative(1)};
    }
    if (args["DAMP"]) thermostat_.tau = args["DAMP"].positive();
    if (style != "temp/rescale") return;
    thermostat_.every = args["N"].integer(1);
    thermostat_.window = args["WINDOW"].not_negative();
    thermostat_.fraction = args["FRACTION"].not_negative();
  }

  void warn_if_at_rest() {
    if (std::exchange(has_run_, true) || session_.compute(temperature).result().scalar > 0) return;
    session_.shell.log.warn(fmt::format(
        "{}: fix {} only rescales velocities, and they are all zero", session_.shell.place(), id));
  }

  /// Sets what may differ from run to run, or from step to step.
  void aim(Thermostat& thermostat) {
    const Thermometer& thermometer = session_.thermometer(temperature);
    if (thermometer.removes_drift) fail("fix {}: a thermostat on temp/com is not supported", id);
    thermostat.group = session_.inside(group, thermometer.region);
    thermostat.measured = thermometer.group == group
                              ? thermostat.group
                              : session_.inside(thermometer.group, thermometer.region);
    thermostat.axes = thermometer.axes;
    thermostat.freedom =
        degrees_of_freedom(session_, thermometer,
                           static_cast<double>(thermostat.measured->count(session_.world.size())));
    if (!target_.varies()) return;
    const double target = target_.number(session_);
    if (target < 0) fail("fix {}: the variable gives a negative temperature", id);
    thermostat.temperature = {target, target};
  }

  void measure() override {
    if (baths_ == nullptr) return;
    const double heat = baths_->take_heat(thermostat_.stream);
    if (is_bath) result_.scalar += heat;
    MemoryArchive archive(memory_, false);
    if (thermostat_.style == "nose-hoover") baths_->carry(thermostat_.stream, &archive);
  }

  Quantity target_;
  bool has_run_ = false;
  Baths* baths_ = nullptr;  // during a run
  std::string memory_;
};

class Npt final : public Bath {
 public:
  Npt(Session& session, const Args& args) : Bath(session, args) {
    const PressureKeywords given(args, session.world.dimension());
    barostat_ = {.axes = {},
                 .linked = given.linked,
                 .drag = thermostat_.drag,
                 .fixed_point = fixed_point(args, session.world.now().box)};
    changes_box = true;
    std::array<double, 3> taus{};
    for (int k = 0; k < 3; ++k) {
      const Argument* option = given.of_axis[k];
      if (option == nullptr) continue;
      barostat_.axes[k] = true;
      barostat_.pressure[k] = {option->real(0), option->real(1)};
      barostat_.tau = taus[k] = option->positive(2);
    }
    if (barostat_.tau == 0) fail("npt needs a pressure: iso, aniso, x, y or z");
    const Ramp* shared = nullptr;
    for (int k = 0; k < 3; ++k) {
      const Ramp& ramp = barostat_.pressure[k];
      if (barostat_.axes[k] && taus[k] != barostat_.tau)
        fail("different Pdamp for the axes is not supported");
      if (!barostat_.linked[k]) continue;
      if (shared == nullptr) shared = &ramp;
      if (!barostat_.axes[k] || ramp.from != shared->from || ramp.to != shared->to)
        fail("coupled axes need the same pressure");
    }
    if (args["pchain"]) barostat_.chain = static_cast<int>(args["pchain"].integer(0, 100));
    add_own_compute(id + "_press", {"all", "pressure", temperature});
  }

  void add_to(Recipe& recipe) override {
    Bath::add_to(recipe);
    const Thermometer& thermometer = session_.thermometer(temperature);
    const Group& measured = session_.group(thermometer.group);
    if (thermometer.axes != kAllAxes || !thermometer.region.empty() ||
        (!measured.is_all() && measured != session_.group(group))) {
      fail("fix {}: npt needs the plain temperature of all atoms or of its group", id);
    }
    for (int k = 0; k < 3; ++k) {
      if (barostat_.axes[k] && !session_.world.now().box.periodic[k])
        fail("fix {}: the {} axis is not periodic", id, kAxisNames[k]);
    }
    std::vector<Thermostat>& thermostats = recipe.method.thermostats;
    std::rotate(thermostats.begin(), thermostats.end() - 1,
                thermostats.end());  // the barostat goes by the first
    recipe.barostat = this;
    recipe.method.barostat = barostat_;
    if (const Boundary& boundary = session_.world.boundary; boundary.follows_atoms())
      recipe.method.barostat->fit_faces = [boundary](Box& box, const Extent& atoms) {
        boundary.fit(box, atoms);
      };
    if (first_edges_[0] == 0) first_edges_ = session_.world.now().box.edges;
    recipe.method.barostat->reference = {thermostat_.temperature.at(session_.clock.progress()),
                                         first_edges_};
  }

  void state(MemoryArchive& archive) override {
    Bath::state(archive);
    if (!archive.has_ended()) archive.value("reference", first_edges_);
  }

 private:
  Barostat barostat_;
  Vec3 first_edges_;
};

class Momentum final : public Fix {
 public:
  Momentum(Session& session, const Args& args)
      : Fix(session, args),
        every_(args["N"].integer(1)),
        is_angular_(args["angular"]),
        rescales_(args["rescale"]) {
    if (!args["linear"] && !is_angular_) fail("momentum needs linear or angular");
    for (std::size_t k = 0; k < 3 && args["linear"]; ++k)
      axes_[k] = args["linear"].integer(0, 1, k) == 1;
    reads_energy = false;
  }

  /// The engine does the usual case within its step.
  void add_to(Recipe& recipe) override {
    is_left_to_engine_ =
        !is_angular_ && !rescales_ && std::ranges::any_of(recipe.movers, [&](const Fix* fix) {
          return fix->group == "all" || fix->group == group;
        });
    if (is_left_to_engine_)
      recipe.method.momentum_removals.push_back({every_, session_.group(group), axes_});
  }

  void begin_run() override {
    next = is_left_to_engine_ ? kNever : (session_.clock.step / every_ + 1) * every_;
  }

  void act() override {
    next += every_;
    const Group& members = session_.group(group);
    const double before = trace(measure_heat(session_, {group}).tensor);
    System& atoms = session_.world.edit_velocities();
    stop_drift(atoms, members, session_.world.team(), axes_);
    if (is_angular_) stop_rotation(atoms, members, session_.world.team());
    const double after = trace(measure_heat(session_, {group}).tensor);
    for (std::size_t p = 0; rescales_ && after > 0 && p < atoms.size(); ++p) {
      if (members.contains(p)) atoms.velocity[p] *= std::sqrt(before / after);
    }
  }

 private:
  std::int64_t every_;
  Axes axes_{};
  bool is_angular_;
  bool rescales_;
  bool is_left_to_engine_ = false;
};

class Recenter final : public Fix {
 public:
  Recenter(Session& session, const Args& args)
      : Fix(session, args), shifted_(args["shift"] ? args["shift"].text() : group) {
    static_cast<void>(session.group(shifted_));
    const Argument& place = args["PLACE"];
    const bool in_fractions = args["units"].is("fraction");
    for (int k = 0; k < 3; ++k) {
      recentring_.axes[k] = place.text(k) != "NULL";
      keeps_[k] = place.text(k) == "INIT";
      if (!recentring_.axes[k] || keeps_[k]) continue;
      recentring_.in_fractions[k] = in_fractions;
      recentring_.place[k] = place.real(k) * (in_fractions ? 1 : session.scale(args)[k]);
    }
  }

  void add_to(Recipe& recipe) override {
    if (recipe.task != Task::kMove) return;
    recentring_.group = session_.group(group);
    recentring_.shifted = session_.group(shifted_);
    if (keeps_ != Axes{}) {
      const Vec3 centre =
          moments_of(session_.world.weighed(), recentring_.group, session_.world.team()).centre;
      for (int k = 0; k < 3; ++k)
        recentring_.place[k] = keeps_[k] ? centre[k] : recentring_.place[k];
    }
    recipe.method.recentrings.push_back(recentring_);
  }

 private:
  std::string shifted_;
  Axes keeps_{};  // where the centre was when the run began
  Recentring recentring_;
};

/// In two dimensions the engine never leaves the plane.
void enforce_2d(Session& session, const Args& args) {
  if (session.world.dimension() != 2) fail("enforce2d needs dimension 2");
  add_fix<Fix>(session, args);
}

}  // namespace

Commands motion_fixes() {
  const std::string chain = " | temp:3 tchain:1 tloop=1 drag:1";
  return {
      {"fix ID GROUP nve", add_fix<Nve>},
      {"fix ID GROUP nve/limit XMAX", add_fix<Nve>},
      {"fix ID GROUP nvt" + chain, add_fix<Bath>},
      {"fix ID GROUP npt" + chain +
           " iso:3 aniso:3 x:3 y:3 z:3 couple=none,xyz,xy,yz,xz pchain:1 ploop=1 mtk=yes "
           "dilate=all fixedpoint:3",
       add_fix<Npt>},
      {"fix ID GROUP temp/rescale N TEMP:2 WINDOW FRACTION", add_fix<Bath>},
      {"fix ID GROUP temp/berendsen TEMP:2 DAMP", add_fix<Bath>},
      {"fix ID GROUP temp/csvr TEMP:2 DAMP SEED", add_fix<Bath>},
      {"fix ID GROUP momentum N | linear:3 angular rescale", add_fix<Momentum>},
      {"fix ID GROUP recenter PLACE:3 | shift:1 units=box,lattice,fraction", add_fix<Recenter>},
      {"fix ID GROUP enforce2d", enforce_2d},
  };
}

}  // namespace loup::lammps
