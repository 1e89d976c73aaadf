// The commands that take steps, and the loop over them.

#include <algorithm>
#include <cmath>
#include <ctime>

#include "core/interruption.hpp"
#include "core/machine.hpp"
#include "lammps/run/summary.hpp"
#include "lammps/session.hpp"
#include "simulation/engine.hpp"
#include "simulation/watchdog.hpp"

namespace loup::lammps {
namespace {

/// How often atoms that may be lost are looked for.
constexpr std::int64_t kLostAtomSteps = 10;

/// In the order in which they act.
std::vector<Observer*> observers_of(Session& session, bool with_fixes) {
  std::vector<Observer*> all;
  for (std::size_t k = 0; with_fixes && k < session.fixes.size(); ++k)
    all.push_back(session.fixes[k].get());
  for (const auto& [id, dump] : session.dumps) all.push_back(dump.get());
  for (const auto& [files, restart] : session.restarts) all.push_back(restart.get());
  all.push_back(session.thermo.get());
  return all;
}

/// One run or minimisation, from the clock's first step to its last.
class Run {
 public:
  Run(Session& session, Task task)
      : session_(session),
        clock_(session.clock),
        world_(session.world),
        watchdog_(*session.shell.watchdog),
        task_(task),
        observers_(observers_of(session, task != Task::kMinimize)),
        engine_(&world_.begin(task)),
        has_fixed_faces_(std::ranges::any_of(world_.boundary.faces, [](const auto& face) {
          return face[0] == 'f' || face[1] == 'f';
        })) {}

  /// `body` takes the steps.
  void perform(const std::function<void()>& body) {
    const Scoped running(session_.is_running, true);
    const Interruption::Scope whole_steps(nullptr);  // half a step cannot be saved
    session_.shell.log.say(fmt::format(
        "Per MPI rank memory allocation (min/avg/max) = {0:.4} | {0:.4} | {0:.4} Mbytes",
        peak_memory() / (1 << 20)));
    world_.team().lead([&] {
      for (const auto& [id, compute] : session_.computes) compute->begin_run();
      for (Observer* observer : observers_) observer->begin_run();
      try {
        observe();
        engine_->reset_profile();
        session_.run_watch.lap();
        cpu_start_ = std::clock();
        body();
      } catch (const Error& error) {
        if (clock_.step == clock_.first) throw;
        throw RunError(fmt::format("step {}: {}", clock_.step, error.what()));
      }
    });
    world_.end();
    timing = {session_.run_watch.seconds(),
              static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC};
    session_.shell.log.say(fmt::format("Loop time of {:g} on {} procs for {} steps with {} atoms\n",
                                       timing.seconds, world_.team().size() * ranks::count(),
                                       clock_.step - clock_.first, world_.size()));
  }

  [[nodiscard]] bool goes_on() const { return clock_.step < clock_.last; }
  [[nodiscard]] const Engine& engine() const { return *engine_; }

  /// Steps on until something is due.
  void advance() {
    const std::int64_t before = clock_.step;
    std::int64_t end = std::min(clock_.last, before + watchdog_.stride());
    if (may_lose_atoms()) end = std::min(end, before - before % kLostAtomSteps + kLostAtomSteps);
    for (const Observer* observer : observers_) end = std::min(end, observer->next);
    const bool measure = std::ranges::any_of(
        observers_, [end](const Observer* o) { return o->next == end && o->reads_energy; });
    do {
      ++clock_.step;
      step(measure && clock_.step == end);
    } while (clock_.step < end && !watchdog_.stop_requested());
    engine_->account(Phase::kIntegrate);
    finish_steps(clock_.step - before, false);
  }

  void step(bool measure) {
    session_.shell.has_stepped = true;
    engine_->step({clock_.step, ++session_.shell.noise_count, clock_.progress(), measure});
  }

  /// `ends` says that a minimisation is over, and then every output writes. LAMMPS leaves that out
  /// at the last iteration, but FIRE often gets there when its line search would have ended early.
  void finish_steps(std::int64_t steps, bool ends) {
    world_.note_change();
    watchdog_.look(steps);
    if (ends || !watchdog_.stop_reason().empty()) {
      was_stopped = !ends && goes_on();
      session_.thermo->next = clock_.last = clock_.step;
    }
    for (Observer* observer : observers_) observer->next = ends ? clock_.step : observer->next;
    observe();
    session_.shell.log.flush_if_due();
    engine_->account(Phase::kOutput);
  }

  bool was_stopped = false;
  Timing timing;

 private:
  [[nodiscard]] bool may_lose_atoms() const {
    return has_fixed_faces_ && session_.thermo_settings.lost != "error";
  }

  void observe() {
    const bool has_row = session_.thermo->next == clock_.step;
    if (has_row && clock_.step > clock_.first) engine_->check_forces();
    if (has_fixed_faces_ && (may_lose_atoms() ? clock_.step % kLostAtomSteps == 0 : has_row))
      drop_lost_atoms();
    bool have_all_acted = true;
    for (Observer* observer : observers_) {
      if (observer->next != clock_.step) continue;
      world_.take_energy_request();
      have_all_acted &= watchdog_.attempt([observer] { observer->act(); });
      observer->reads_energy = world_.take_energy_request();
      world_.send_velocities();
      ++session_.version;  // a compute may read the fix that has just acted
    }
    if (have_all_acted) return;
    world_.end();
    session_.shell.stop_if_asked();
  }

  void drop_lost_atoms() {
    const System& atoms = world_.now();
    const Vec3 low = atoms.box.origin, high = upper_corner(atoms.box);
    const Group lost(atoms.size(), [&](std::size_t p) {
      for (int k = 0; k < atoms.box.dimension; ++k) {
        const auto& faces = world_.boundary.faces[k];
        if ((faces[0] == 'f' && atoms.position[p][k] < low[k]) ||
            (faces[1] == 'f' && atoms.position[p][k] > high[k]))
          return true;
      }
      return false;
    });
    const std::size_t count = lost.count(atoms.size());
    if (count == 0) return;
    const std::string message =
        fmt::format("Lost atoms: original {} current {}", atoms.size(), atoms.size() - count);
    if (!may_lose_atoms()) fail("{}; they have left the box through an f face", message);
    if (session_.thermo_settings.lost == "warn" && !std::exchange(has_warned_, true))
      session_.shell.log.warn(message);
    world_.end();
    session_.remove_atoms(lost);
    engine_ = &world_.begin(task_);
  }

  Session& session_;
  Clock& clock_;
  World& world_;
  Watchdog& watchdog_;
  Task task_;
  std::vector<Observer*> observers_;
  Engine* engine_;
  bool has_fixed_faces_;
  bool has_warned_ = false;
  std::clock_t cpu_start_ = 0;
};

/// Counts the time from the present step on, as it must be before the time step changes.
void mark_time(Session& session) {
  Clock& clock = session.clock;
  clock.marked_time = clock.time();
  clock.marked_step = clock.step;
  session.has_just_minimized = false;
}

void set_span(Clock& clock, std::int64_t steps) {
  if (steps > kNever / 2 - clock.step) fail("the last step would be beyond {}", kNever / 2);
  clock.ramp_start = clock.first = clock.step;
  clock.ramp_stop = clock.last = clock.step + steps;
}

void warn_if_nothing_moves(Session& session, const Engine& engine) {
  const std::size_t atoms = session.world.size();
  const std::optional<Group>& frozen = engine.method().frozen;
  if (frozen && frozen->count(atoms) == atoms) {
    session.shell.log.warn(fmt::format("{}: no atom will move, since none has a fix such as nve",
                                       session.shell.place()));
  }
}

void run(Session& session, const Args& args) {
  session.world.require_box();
  Clock& clock = session.clock;
  const std::int64_t first = clock.step;
  const std::int64_t steps = args["upto"] ? args["N"].integer(first) - first : args["N"].integer(0);
  const std::int64_t start = args["start"] ? args["start"].integer(0, first) : -1;
  const std::int64_t stop = args["stop"] ? args["stop"].integer(first + steps) : -1;
  const Argument& every = args["every"];
  std::int64_t left = steps;
  do {
    const std::int64_t part = every ? std::min(left, every.integer(1)) : left;
    left -= part;
    clock = clock_for_next_run(session);
    session.has_just_minimized = false;
    set_span(clock, part);
    if (start >= 0) clock.ramp_start = start;
    if (stop >= 0) clock.ramp_stop = stop;
    Run dynamics(session, part > 0 ? Task::kMove : Task::kLook);
    if (part + left == steps) warn_if_nothing_moves(session, dynamics.engine());
    dynamics.perform([&] {
      while (dynamics.goes_on()) dynamics.advance();
    });
    if (!args["post"].is("no") || (every && left == 0)) {
      print_speed(session, dynamics.timing);
      print_cpu_use(session, dynamics.timing);
      print_breakdown(session, dynamics.engine().profile(), dynamics.timing);
    }
    if (dynamics.was_stopped || left > 0) session.shell.stop_if_asked();
    for (std::size_t k = 1; k < every.words.size(); ++k) {
      if (every.text(k) != "NULL") session.shell.execute(every.text(k));
    }
  } while (left > 0);
}

/// With the work of a box that relaxes, and for each atom if thermo's energies are.
double minimized_energy(Session& session, const Engine& engine, const Vec3& first_edges) {
  const std::optional<BoxRelaxation>& box = engine.method().minimizer->box;
  const double work = box ? box->work(engine.domain().box(), first_edges) : 0;
  return normalised(session.compute("thermo_pe").result().scalar + work, true, session);
}

/// With those on a box that relaxes. The virial must have been measured.
ForceNorms minimized_forces(Session& session, const Engine& engine) {
  ForceNorms norms = session.world.force_norms();
  if (const std::optional<BoxRelaxation>& box = engine.method().minimizer->box) {
    for (const double force : box->forces(engine.domain().box(), engine.measures().total().virial))
      norms = {std::hypot(norms.length, force), std::max(norms.largest, std::abs(force))};
  }
  return norms;
}

/// The norm that min_modify chose: of all forces, of the largest component, or of the largest
/// atom's.
double chosen_norm(Session& session, const ForceNorms& norms) {
  if (session.minimizer.force_norm == "two") return norms.length;
  double largest = norms.largest;
  if (session.minimizer.force_norm == "max") {
    for (const Vec3& force : session.world.forces()) largest = std::max(largest, norm(force));
  }
  return largest;
}

/// FIRE takes the place of every style. Several of its steps stand for one line search, and the
/// energy is compared over several, since it hardly changes just after FIRE has halted.
void minimize(Session& session, const Args& args) {
  constexpr std::int64_t kStepsToCompare = 10;
  session.world.require_box();
  const double energy_tolerance = args["ETOL"].not_negative(),
               force_tolerance = args["FTOL"].not_negative();
  const std::int64_t most_iterations = args["MAXITER"].integer(0),
                     most_evaluations = args["MAXEVAL"].integer(0);
  const std::int64_t in_iteration = std::clamp<std::int64_t>(
      most_evaluations / std::max<std::int64_t>(1, most_iterations), 1, kStepsToCompare);
  set_span(session.clock, most_iterations);
  if (!session.has_just_minimized) mark_time(session);
  session.has_just_minimized = true;
  if (session.minimizer.stops_atoms)
    std::ranges::fill(session.world.edit_velocities().velocity, Vec3());
  Run descent(session, Task::kMinimize);
  const Vec3 first_edges = descent.engine().domain().box().edges;
  const auto energy = [&] { return minimized_energy(session, descent.engine(), first_edges); };
  Minimization stats{"max iterations"};
  descent.perform([&] {
    stats.energies.fill(energy());
    stats.forces.fill(minimized_forces(session, descent.engine()));
    double compared = energy();
    for (std::int64_t compared_at = 0; descent.goes_on();) {
      ++session.clock.step;
      for (std::int64_t k = 1; k <= in_iteration; ++k) descent.step(k == in_iteration);
      session.world.note_change();
      stats.evaluations += in_iteration;
      stats.energies = {stats.energies[0], stats.energies[2], energy()};
      stats.forces[1] = minimized_forces(session, descent.engine());
      if (stats.evaluations >= most_evaluations && descent.goes_on())
        stats.reason = "max force evaluations";
      if (chosen_norm(session, stats.forces[1]) <= force_tolerance)
        stats.reason = "force tolerance";
      if (stats.evaluations >= compared_at + kStepsToCompare) {
        const double now = stats.energies[2], before = std::exchange(compared, now);
        if (std::abs(now - before) <
            energy_tolerance * (std::abs(now) + std::abs(before) + 1e-8) / 2)
          stats.reason = "energy tolerance";
        compared_at = stats.evaluations;
      }
      descent.finish_steps(0, stats.reason != "max iterations" || !descent.goes_on());
    }
  });
  if (descent.was_stopped) session.shell.stop_if_asked();
  print_cpu_use(session, descent.timing);
  print_minimization(session, stats);
  print_breakdown(session, descent.engine().profile(), descent.timing);
  session.world.begin(Task::kLookAtMinimum);  // the next minimisation starts from rest
  session.world.end();
}

void set_timestep(Session& session, const Args& args) {
  mark_time(session);
  session.clock.dt = args["DT"].positive();
}

void reset_timestep(Session& session, const Args& args) {
  reset_step(session, args["N"].integer(0, kNever / 2));
  if (args["time"]) session.clock.marked_time = args["time"].real();
}

/// In LAMMPS each style begins with the defaults. Its two styles of damped dynamics work on the
/// atoms' own velocities, and so leave them next to nothing.
void choose_minimizer(Session& session, const Args& args) {
  const std::string& style = args["STYLE"].text();
  session.minimizer = {.stops_atoms = style.starts_with("fire") || style == "quickmin"};
}

/// The other keywords only tune the path that LAMMPS takes to the minimum.
void modify_minimizer(Session& session, const Args& args) {
  if (args["dmax"]) session.minimizer.longest_move = args["dmax"].positive();
  if (args["norm"]) session.minimizer.force_norm = args["norm"].text();
}

void accept(Session&, const Args&) {}

}  // namespace

Clock clock_for_next_run(const Session& session) {
  Clock clock = session.clock;
  if (session.has_just_minimized) clock.marked_step = clock.step;
  return clock;
}

/// As in LAMMPS, the time moves on with a later step, and begins anew at an earlier one.
void reset_step(Session& session, std::int64_t step) {
  Clock& clock = session.clock;
  const bool goes_back = step < clock.step;
  const std::int64_t shift = step - std::exchange(clock.step, step);
  mark_time(session);
  if (goes_back) clock.marked_time = 0;
  for (Observer* observer : observers_of(session, true)) observer->renumber(shift);
}

Commands run_commands() {
  return {
      {"run N | upto start:1 stop:1 pre? post? every:*", run},
      {"run_style verlet", accept},
      {"angle_style STYLE=none", accept},
      {"dihedral_style STYLE=none", accept},
      {"improper_style STYLE=none", accept},
      {"kspace_style STYLE=none", accept},
      {"minimize ETOL FTOL MAXITER MAXEVAL", minimize},
      {"min_style STYLE=cg,sd,fire,fire/old,quickmin,hftn", choose_minimizer},
      {"min_modify | dmax:1 norm=two,max,inf line=backtrack,quadratic,forcezero "
       "integrator=eulerimplicit,verlet,leapfrog,eulerexplicit tmax:1 tmin:1 delaystep:1 dtgrow:1 "
       "dtshrink:1 alpha0:1 alphashrink:1 vdfmax:1 halfstepback? initialdelay? abcfire?",
       modify_minimizer},
      {"timestep DT", set_timestep},
      {"reset_timestep N | time:1", reset_timestep},
  };
}

}  // namespace loup::lammps
