// fix langevin

#include <algorithm>

#include "dynamics/thermostats/langevin_force.hpp"
#include "lammps/fixes/parameter.hpp"
#include "lammps/run/method_draft.hpp"

namespace loup::lammps {
namespace {

/// With `tally yes`, its scalar is the energy that it has taken.
class Langevin final : public Fix {
 public:
  Langevin(Session& session, const Args& args)
      : Fix(session, args),
        target_(args["TEMP"]),
        taus_(session.types(), args["DAMP"].positive()),
        zero_net_noise_(args["zero"].is("yes")),
        random_(Physics().seed, Purpose::kThermostat, noise_stream(id, args["SEED"])) {
    if (!target_.varies()) ramp_ = {args["TEMP"].not_negative(0), args["TEMP"].not_negative(1)};
    for (const Argument& option : args.all) {
      if (option.name == "scale")
        taus_[option.integer(1, session.types()) - 1] = args["DAMP"].real() * option.positive(1);
    }
    shape = {.has_scalar = true, .extensive = {true}};
    is_bath = args["tally"].is("yes");
    takes_temperature = true;
    reads_energy_ = false;
  }

  /// A run goes on with the last step's friction and noise if nothing has changed since, so that
  /// splitting a run changes no bit. Without noise the forces are computed anew, as in LAMMPS.
  void add_to(MethodDraft& draft) override {
    if (!draft.has_dynamic_forces()) return force_.reset();
    if (draft.is_resumed) return draft.method.fields.push_back(force_);
    LangevinForce::Settings settings{
        .taus = stable_taus(), .dt = session_.clock.dt, .zero_net_noise = zero_net_noise_};
    aim(settings);
    const std::int64_t edits = session_.world.edits();
    const bool was_edited = std::exchange(edits_, edits) != edits;
    if (!force_ || was_edited || settings != force_->settings() || !has_noise(settings)) {
      reads_atoms_ = target_.varies() || !thermometer().region.empty();
      if (!saved_forces_.empty() && saved_fingerprint_ != fingerprint(settings))
        saved_forces_ = std::vector<Vec3>();
      make_force(std::move(settings), saved_forces_);
    }
    draft.method.fields.push_back(force_);
  }

  void enter() override {
    tallies_ = is_bath && force_;
    if (!tallies_) return;
    power_ = measure_power();
    tallied_count_ = session_.simulation.step_count;
  }

  void leave() override {
    tally();
    tallies_ = false;
  }

  void begin_run() override { next = is_bath ? session_.clock.step + 1 : kNever; }

  void act() override {
    ++next;
    tally();
  }

  void state(Archive& archive) override {
    Fix::state(archive);
    std::optional<LangevinForce::Settings> settings;
    std::vector<Vec3> forces;
    if (!archive.loading() && force_ && session_.simulation.has_engine()) {
      settings = force_->settings();
      if (edits_ == session_.world.edits())
        forces = force_->last_forces(session_.simulation.engine().domain());
    }
    archive_items(archive, settings, forces, reads_atoms_, has_warned_, edits_, tallies_, power_,
                  tallied_count_, saved_forces_, saved_fingerprint_);
    if (archive.loading() && settings && !force_)
      make_force(std::move(*settings), std::move(forces));
  }

  void restart_state(MemoryArchive& archive) override {
    tally();
    std::string unused;  // format 1 has a place for a thermostat's own motion
    archive.array("memory", unused);
    archive.value("heat", result_.scalar);
    if (archive.has_ended()) return;
    if (force_ && edits_ == session_.world.edits() && has_noise(force_->settings())) {
      saved_forces_ = force_->last_forces(session_.simulation.engine().domain());
      saved_fingerprint_ = fingerprint(force_->settings());
    }
    archive.array("forces", saved_forces_);
    archive.value("fingerprint", saved_fingerprint_);
  }

 private:
  void make_force(LangevinForce::Settings settings, std::vector<Vec3> first_forces) {
    const auto update = [this](LangevinForce::Settings& now) {
      reads_atoms_ ? evaluate_mid_step(session_, [&] { aim(now); }) : follow_clock(now);
    };
    force_ = std::make_shared<LangevinForce>(std::move(settings), update, random_,
                                             std::move(first_forces));
  }

  static bool has_noise(const LangevinForce::Settings& settings) {
    return std::ranges::max(settings.thermal_energies) > 0;
  }

  /// A hash of all that the forces depend on. Saved ones hold only while it stays the same.
  [[nodiscard]] std::uint64_t fingerprint(LangevinForce::Settings settings) const {
    const System& atoms = session_.world.weighed();
    std::vector<Vec3> momenta(atoms.size());
    for (std::size_t p = 0; p < atoms.size(); ++p) {
      if (settings.group.contains(p)) momenta[p] = mass_of(atoms, p) * atoms.velocity[p];
    }
    std::string bytes;
    MemoryArchive archive(bytes, false);
    archive.array("momenta", momenta);
    archive.array("taus", settings.taus);
    archive.array("thermal energies", settings.thermal_energies);
    archive.value("axes", settings.axes);
    archive.value("dt", settings.dt);
    archive.value("count", settings.count);
    return std::hash<std::string>()(bytes);
  }

  [[nodiscard]] Thermometer thermometer() const {
    return temperature.empty() ? Thermometer() : session_.thermometer(temperature);
  }

  void follow_clock(LangevinForce::Settings& settings) const {
    settings.count = session_.simulation.step_count;
    settings.thermal_energies.assign(
        1, session_.units.boltzmann * ramp_.at({.progress = session_.clock.progress()}));
  }

  void aim(LangevinForce::Settings& settings) {
    const Thermometer bias = thermometer();
    if (bias.removes_drift) fail("fix {}: a thermostat on temp/com is not supported", id);
    settings.group = session_.inside(group, bias.region);
    settings.axes = {bias.axes[0], bias.axes[1], bias.axes[2] && session_.world.dimension() == 3};
    follow_clock(settings);
    if (!target_.varies()) return;
    Value target = target_.value(session_);
    for (std::size_t p = 0; p < target.each.size(); ++p) {
      if (!settings.group.contains(p)) target.each[p] = 0;
    }
    settings.thermal_energies = target.each.empty() ? std::vector{target.number} : target.each;
    for (double& energy : settings.thermal_energies) {
      if (!(energy >= 0)) fail("fix {}: the variable gives a temperature of {}", id, energy);
      energy *= session_.units.boltzmann;
    }
  }

  /// Each step multiplies a free atom's velocity by 1 - dt / damp, which must stay above -1.
  std::vector<double> stable_taus() {
    std::vector<double> taus = taus_;
    const double dt = session_.clock.dt;
    std::ranges::replace_if(
        taus, [dt](double tau) { return 2 * tau <= dt; }, dt);
    if (taus != taus_ && !std::exchange(has_warned_, true)) {
      session_.shell.log.warn(fmt::format(
          "{}: fix {}: a damping time of half the time step or less would blow up; one time step "
          "takes its place, which draws all velocities anew at each step",
          session_.shell.place(), id));
    }
    return taus;
  }

  [[nodiscard]] double measure_power() const {
    return session_.simulation.engine().motion().update_and_sum<double>(
        [&](const Block& block) { return force_->power(block); });
  }

  /// Adds the last step's work by the trapezoidal rule, unless that has been done.
  void tally() {
    if (!tallies_ || session_.world.is_computing_forces) return;
    const std::int64_t count = session_.simulation.step_count;
    if (std::exchange(tallied_count_, count) == count) return;
    const double before = std::exchange(power_, measure_power());
    result_.scalar -= session_.clock.dt * (before + power_) / 2;
  }

  /// As in LAMMPS, a run that reads the tally at its first step starts it again from 0.
  void measure() override {
    tally();
    if (session_.is_running && session_.clock.step == session_.clock.first) result_.scalar = 0;
  }

  FixParameter target_;
  Setpoint ramp_;
  std::vector<double> taus_;  // for each type
  bool zero_net_noise_;
  bool reads_atoms_ = false;  // for its temperature or its group, at each step
  bool has_warned_ = false;
  Random random_;
  std::shared_ptr<const LangevinForce> force_;
  std::int64_t edits_ = 0;  // the world's, when the last run began
  bool tallies_ = false;
  double power_ = 0;
  std::int64_t tallied_count_ = 0;
  // A restart file has the last step's forces, so that a restarted run keeps to the same path.
  std::vector<Vec3> saved_forces_;
  std::uint64_t saved_fingerprint_ = 0;
};

}  // namespace

Commands langevin_fixes() {
  return {
      {"fix ID GROUP langevin TEMP:2 DAMP SEED | scale:2 tally? zero? gjf=no angmom=no omega=no",
       add_fix<Langevin>}};
}

}  // namespace loup::lammps
