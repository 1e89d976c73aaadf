#include "lammps/run/summary.hpp"

#include "lammps/session.hpp"
#include "simulation/engine.hpp"

namespace loup::lammps {

void print_minimization(Session& session, const Minimization& stats) {
  const auto& [first, last] = stats.forces;
  session.shell.log.say(
      fmt::format("Minimization stats:\n"
                  "  Stopping criterion = {}\n"
                  "  Energy initial, next-to-last, final = \n"
                  "    {:18.15g} {:18.15g} {:18.15g}\n"
                  "  Force two-norm initial, final = {:.8} {:.8}\n"
                  "  Force max component initial, final = {:.8} {:.8}\n"
                  "  Iterations, force evaluations = {} {}\n",
                  stats.reason, stats.energies[0], stats.energies[1], stats.energies[2],
                  first.length, last.length, first.largest, last.largest,
                  session.clock.step - session.clock.first, stats.evaluations));
}

void print_summary(Session& session, const Profile& profile, bool has_speed) {
  Log& log = session.shell.log;
  const double total = profile.total();
  if (const auto steps = static_cast<double>(session.clock.step - session.clock.first);
      steps > 0 && total > 0) {
    const double per_day = 86400 * steps / total * session.clock.dt;
    const double nanoseconds = per_day * (session.units.name == "real" ? 1e-6 : 1e-3);
    if (has_speed) {
      log.say(session.units.name == "lj"
                  ? fmt::format("Performance: {:.3f} tau/day, {:.3f} timesteps/s\n", per_day,
                                steps / total)
                  : fmt::format("Performance: {:.3f} ns/day, {:.3f} hours/ns, {:.3f} timesteps/s\n",
                                nanoseconds, 24 / nanoseconds, steps / total));
    }
    log.say(
        fmt::format("MPI task timing breakdown:\nSection |  min time  |  avg time  |  max time  "
                    "|%varavg| %total\n{:-<63}",
                    ""));
    for (const auto& [name, phase] : {std::pair("Pair", Phase::kForces),
                                      {"Neigh", Phase::kSearch},
                                      {"Comm", Phase::kSort},
                                      {"Output", Phase::kOutput},
                                      {"Modify", Phase::kIntegrate}}) {
      const double seconds = profile.seconds[static_cast<int>(phase)];
      log.say(fmt::format("{0:8}| {1:<10.5g} | {1:<10.5g} | {1:<10.5g} |   0.0 |{2:6.2f}", name,
                          seconds, 100 * seconds / total));
    }
  }
  log.say(fmt::format("\nNeighbor list builds = {}\nDangerous builds = 0", profile.builds));
}

}  // namespace loup::lammps
